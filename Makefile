PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
DOCS := .venv/.docs-installed
FLOORS := .venv-floors
AGENTS := .venv-agents
# One more than two cores, because many tests wait on a stand-in.
PARALLEL ?= -n 3 --dist loadgroup
# The tests start Python dozens of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all floors resolves lint docs manual setup

demo: $(READY)
	$(BIN)/cheaptalk run demo

test: $(READY)
	$(BIN)/pytest $(PARALLEL) -m 'not slow'

test-all: test $(AGENTS)/.installed
	$(BIN)/pytest $(PARALLEL) -m slow

# The agents' frameworks have floors of their own, above ours.
NEEDS_FRAMEWORKS := remote_agents a2a frameworks framework_agents
floors: $(FLOORS)/.installed
	$(FLOORS)/bin/pytest $(PARALLEL) $(NEEDS_FRAMEWORKS:%=--ignore tests/test_%.py) $(TESTS)

test-all: .venv-inspect/.installed
.venv-inspect/.installed: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) inspect-ai==0.3.299
	touch $@

resolves: $(READY)
	$(BIN)/python -m benchmarks.resolves

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# From a clean cache, so that every link is checked again.
docs: $(DOCS)
	$(BIN)/zensical build --clean --strict

manual: $(READY)
	UPDATE_MANUAL=1 $(BIN)/pytest tests/test_manual_made.py

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode --editable ".[dev]"
	touch $@

$(DOCS): $(READY)
	$(BIN)/uv pip install --python $(BIN)/python --editable ".[docs]"
	touch $@

$(FLOORS)/.installed: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(FLOORS)
	$(BIN)/uv pip install --python $(FLOORS) --resolution lowest-direct --only-binary :all: --editable ".[cluster]"
	$(BIN)/uv pip install --python $(FLOORS) hypothesis playwright pytest pytest-xdist starlette uvicorn
	touch $@

# The versions that docs/reference/scan.md names.
TRACED := langgraph==1.3.6 langchain==1.7.1 langchain-openai==1.8.11 openai-agents==0.30.0 \
	pydantic-ai-slim==2.85.0 openinference-instrumentation-langchain==0.1.90 \
	openinference-instrumentation-openai-agents==2.6.0 opentelemetry-instrumentation-langchain==0.62.4 \
	opentelemetry-exporter-otlp-json-file==0.66b2
$(AGENTS)/.installed: Makefile

# The versions that docs/reference/agents.md names.
$(AGENTS)/.installed: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(AGENTS)
	$(BIN)/uv pip install --quiet --python $(AGENTS) --editable . 'google-adk[a2a]==2.17.1' 'fasta2a[pydantic-ai]==2.1.1' uvicorn $(TRACED)
	touch $@
