"""A methods paragraph for a paper, made from what a run really did."""

from zayan_core.config import Settings
from zayan_core.tables.phrases import count, listing
from zayan_core.tables.schema import Role
from zayan_core.workspace.results import Results
from zayan_core.workspace.run_rows import RunRows
from zayan_core.workspace.runs import Run

_SCALING = {"standard": "their mean and standard deviation", "robust": "their median and quartiles"}
_CONTRASTS = {
    "standard": "InfoNCE (τ = {tau:g})",
    "printed": "InfoNCE without the matching pair in its denominator (τ = {tau:g})",
    "anchor": "InfoNCE between rows (τ = {tau:g})",
    "mse": "the squared distance between its views",
    "none": "no contrastive loss",
}
_OPTIMISERS = {"adam": "Adam", "adamw": "AdamW", "muon": "Muon and AdamW"}


def methods(run: Run, rows: RunRows, results: Results) -> str:
    settings = Settings(**results.settings)  # type: ignore[arg-type]
    version = results.versions.get("zayan-lab", "")
    sentences = [
        f"Samples were classified with ZAYAN ({f'ZAYAN Lab {version}'.strip()}, preset {run.plan.preset}, "
        f"seed {run.plan.seed}).",
        _data(rows),
        results.method,
        *results.warnings,
        _scaling(rows, settings),
        _pretraining(settings),
        _network(settings),
        _training(settings),
        _regularisation(settings),
        _unlabelled(rows, settings),
        _validation(settings),
        _assessment(rows),
    ]
    return " ".join(filter(None, sentences))


def _data(rows: RunRows) -> str:
    schema, classes = rows.train.schema, len(set(rows.train.labels))
    categories = len(schema.named(Role.category))
    return (
        f"The model was trained on {count(len(rows.train), 'labelled row')} of {classes:,} classes, with "
        f"{count(len(schema.feature_names), 'feature')}{f' ({categories:,} categorical)' * bool(categories)}."
    )


def _scaling(rows: RunRows, settings: Settings) -> str:
    numeric = bool(rows.train.schema.named(Role.numeric))
    return f"Numeric features were scaled by {_SCALING[settings.scaling]} in the training rows." * numeric


def _pretraining(settings: Settings) -> str:
    embedding = f"Each feature's embedding of {settings.emb_dim} dimensions"
    if not settings.cl_epochs:
        return f"{embedding} was not pretrained."
    loss = _CONTRASTS[settings.contrast].format(tau=settings.tau)
    penalty = f"a redundancy penalty (λ = {settings.lambd:g})" if settings.lambd else "no redundancy penalty"
    views = {"noise": settings.sigma, "quantile warp": settings.warp, "masking": settings.mask_prob}
    return (
        f"{embedding} was pretrained without labels for {count(settings.cl_epochs, 'step')}, with {loss} "
        f"and {penalty}, on views made by {_used(views) or 'no augmentation'}; "
        f"the encoder was then {'tuned with the classifier' if settings.tune_encoder else 'frozen'}."
    )


def _network(settings: Settings) -> str:
    members = (
        f"an ensemble of {settings.members} Transformers, each" if settings.members > 1 else "a Transformer"
    )
    summed = f"the features summed into at most {count(settings.tokens, 'token')}"
    tokens = summed if settings.tokens else "one token for each feature"
    bins = f", with {count(settings.bins, 'quantile bin')} for each numeric feature" * bool(settings.bins)
    return (
        f"The classifier was {members} of {count(settings.num_layers, 'layer')} and "
        f"{count(settings.nhead, 'attention head')}, over {tokens}{bins}."
    )


def _training(settings: Settings) -> str:
    length = count(settings.epochs, "epoch") if settings.epochs else count(settings.steps, "step")
    loss = "class-weighted " * settings.class_weighted + "cross-entropy"
    loss += f" plus a preservation loss (γ = {settings.gamma:g})" * bool(settings.gamma)
    return (
        f"It was trained for {length} in batches of up to {settings.batch_size:,} with "
        f"{_OPTIMISERS[settings.optimiser]} (learning rate {settings.t_lr:g}, weight decay "
        f"{settings.t_weight_decay:g}), minimising {loss}."
    )


def _regularisation(settings: Settings) -> str:
    kinds = {
        "dropout": settings.t_dropout,
        "label smoothing": settings.label_smoothing,
        "bin dropout": settings.bin_dropout * bool(settings.bins),
        "feature dropout": settings.feature_dropout,
        "mixup": settings.mixup,
    }
    varied = ", varied between the members" * (settings.varied_members and settings.members > 1)
    return f"It was regularised by {_used(kinds)}{varied}." * any(kinds.values())


def _unlabelled(rows: RunRows, settings: Settings) -> str:
    uses = {"pretraining": settings.cl_epochs, "a consistency loss": settings.consistency}
    used = listing([name for name, value in uses.items() if value])
    blank = len(rows.unlabelled)
    return f"A further {count(blank, 'unlabelled row')} took part in {used}." * bool(blank and used)


def _validation(settings: Settings) -> str:
    calibration = " and to calibrate the probabilities" * settings.calibrate
    rejoin = f", and rejoined for the last {settings.rejoin:.0%} of training" * bool(settings.rejoin)
    return (
        f"About {settings.validation_share:.0%} of the training rows (at most 4,000) were set aside for "
        f"validation{calibration}{rejoin}."
    ) * bool(settings.validation_share)


def _assessment(rows: RunRows) -> str:
    grouped = len(set(rows.test.groups)) < len(rows.test)
    return (
        "Accuracy was assessed on the test rows with an error matrix, user's and producer's accuracy, kappa, "
        "and quantity and allocation disagreement, beside a random forest trained on the same rows. "
        "Intervals are 95% intervals"
        + (", from resampling whole groups of related rows." if grouped else " (Wilson's, for plain shares).")
    )


def _used(amounts: dict[str, float]) -> str:
    return listing([f"{name} ({amount:g})" for name, amount in amounts.items() if amount])
