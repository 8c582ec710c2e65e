PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-deep test-gpu benchmark

run: .venv/.app
	$(BIN)/zayan app

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 -rs

# The large extras, in an environment of their own, because deeptab holds pandas below 3. It also runs the
# readers and the classifier on that pandas.
test-deep: .venv/deep/.installed
	.venv/deep/bin/pytest -rs tests/baselines tests/tables tests/test_classifier.py tests/test_modelfile.py $(ARGS)

# Installs nothing: it is for a GPU machine that has torch, numpy, pandas, scikit-learn, safetensors and pytest.
test-gpu:
	$(PYTHON) -m pytest tests/model/test_cuda.py -rs; tests=$$?; $(PYTHON) -m benchmarks.speed gpu && exit $$tests

PANEL ?= benchmarks/untouched.toml
benchmark: .venv/.benchmarks
	$(BIN)/python -m benchmarks.run $(PANEL) $(ARGS)

.venv/.app: requirements.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("ZAYAN Lab needs Python 3.11 or later.")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/.dev: .venv/.app requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

.venv/.benchmarks: .venv/.app benchmarks/tuning.toml benchmarks/untouched.toml
	$(BIN)/pip install -r requirements.txt -e '.[benchmarks]'
	$(BIN)/python -m benchmarks.collect
	touch $@

.venv/deep/.installed: requirements-deep.txt pyproject.toml
	$(PYTHON) -m venv .venv/deep
	.venv/deep/bin/pip install -r requirements-deep.txt -e '.[boosting,deep,foundation,images]'
	touch $@
