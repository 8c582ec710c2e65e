// Delivers answers to the server. Each waits in the browser's storage until the server says that it has
// stored it, so a refresh, a lost connection or a restart of the app loses none.
// The cards and the sheet reach it through `desk`: they call desk.give(answer), and read desk.answers().

const RETRY_MS = 2000;

export default function ({ data, parentElement, setTriggerValue }) {
  const desk = (window[data.desk] ??= {});
  const prefix = `${data.desk}/`;
  const waiting = (desk.waiting ??= new Map());
  const status = parentElement.querySelector("[role=status]");

  // Storage can be full or switched off. The answers then wait in this page alone.
  const withStorage = (use) => {
    try {
      use(window.localStorage);
    } catch {}
  };
  const inOrder = () => [...waiting.keys()].sort().map((receipt) => waiting.get(receipt));

  function send() {
    // Always all of them, since Streamlit drops an event that a later one overtakes.
    if (waiting.size) setTriggerValue("answers", inOrder());
  }

  function report(slow) {
    const rows = waiting.size === 1 ? "1 answer" : `${waiting.size} answers`;
    status.className = slow && waiting.size ? "slow" : "";
    if (!waiting.size) status.textContent = "All answers are saved";
    else if (slow) status.textContent = `${rows} kept in this browser until the app is back`;
    else status.textContent = "Saving";
  }

  function retryLater() {
    clearInterval(desk.retry);
    desk.retry = setInterval(() => (report(true), send()), RETRY_MS);
  }

  desk.give = (answer) => {
    if (!waiting.size) retryLater(); // the wait counts from this answer
    desk.clock = Math.max(Date.now(), (desk.clock ?? 0) + 1);
    const receipt = `${desk.clock}-${Math.random().toString(36).slice(2)}`;
    waiting.set(receipt, { ...answer, receipt });
    withStorage((storage) => storage.setItem(prefix + receipt, JSON.stringify(waiting.get(receipt))));
    report(status.className === "slow");
    send();
  };
  desk.locked = new Set(data.locked);
  desk.answers = () => {
    const open = inOrder().filter(({ row }) => !desk.locked.has(row));
    const all = { ...data.answers, ...Object.fromEntries(open.map((answer) => [answer.row, answer])) };
    return Object.fromEntries(Object.entries(all).filter(([, { label }]) => label !== null)); // null takes one back
  };

  for (const receipt of data.received) {
    waiting.delete(receipt);
    withStorage((storage) => storage.removeItem(prefix + receipt));
  }
  if (!desk.recovered) {
    desk.recovered = true;
    withStorage((storage) => {
      for (const key of Object.keys(storage).filter((each) => each.startsWith(prefix))) {
        waiting.set(key.slice(prefix.length), JSON.parse(storage.getItem(key)));
      }
    });
    send();
  }
  retryLater();
  report(false);
  desk.draw?.();
  return () => clearInterval(desk.retry);
}
