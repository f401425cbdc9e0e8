PYTHON ?= python3
BIN := .venv/bin
TESTS := not proof$(if $(ALL),, and not slow)

.PHONY: demo test proof lint bench lock

demo:  ## The smoke suite on a scripted model, with no key
	@$(PYTHON) scripts/bootstrap.py demo
	$(BIN)/trialbox demo

test:  ## The quick tests; with ALL=1, every test but the long proofs
	@$(PYTHON) scripts/bootstrap.py test
	$(BIN)/pytest -m "$(TESTS) and not alone" -n auto --maxprocesses 4 --dist worksteal
	$(BIN)/pytest -m "$(TESTS) and alone"

proof:  ## All of HumanEval, a real model, 200 kills, 1,000 trials, Podman and Wine
	@$(PYTHON) scripts/bootstrap.py test
	$(BIN)/pytest -m proof

lint:
	@$(PYTHON) scripts/bootstrap.py tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --follow-imports silent runner/trialbox/sandbox/job
	$(BIN)/lint-imports

bench:  ## The figures in docs/performance.md
	@$(PYTHON) scripts/bootstrap.py demo
	$(BIN)/python tests/benchmarks/overhead.py
	$(BIN)/python tests/benchmarks/against_peers.py
	$(BIN)/python tests/benchmarks/humaneval.py
	$(BIN)/python tests/benchmarks/scale.py
	$(BIN)/python tests/benchmarks/workspace.py
	$(BIN)/python tests/benchmarks/tenfold.py
	$(BIN)/python tests/benchmarks/gateway.py
	$(BIN)/python tests/benchmarks/bridge.py
	$(BIN)/python tests/benchmarks/agents.py
	$(BIN)/python tests/benchmarks/web.py
	$(BIN)/python tests/benchmarks/bundle.py
	$(BIN)/python tests/benchmarks/cluster.py
	$(BIN)/python tests/benchmarks/report.py
	$(BIN)/python tests/benchmarks/ui.py

lock:  ## After a change to the dependencies in pyproject.toml
	@$(PYTHON) scripts/bootstrap.py lock
