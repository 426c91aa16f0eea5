# Every target sets up what it needs in .envs/, from Python 3.11+, make and git alone.
PYTHON ?= python3
UV_VERSION := 0.14.0
UV := .envs/uv/bin/uv
WHEEL_FOLDERS = . $(patsubst %/pyproject.toml,%,$(wildcard generated/*/pyproject.toml))

# The tests also need Python 3.11, 3.12 and 3.13. uv downloads what is missing, after looking behind pyenv's shims.
space := $() $()
pyenv_folders := $(wildcard $(or $(PYENV_ROOT),$(HOME)/.pyenv)/versions/3.*/bin)
export PATH := $(PATH)$(subst $(space),,$(addprefix :,$(pyenv_folders)))
export UV_CACHE_DIR ?= $(CURDIR)/.envs/cache
export UV_PYTHON_INSTALL_DIR ?= $(CURDIR)/.envs/python
export HF_HOME ?= $(CURDIR)/.envs/models
export OTEL_SDK_DISABLED := true
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all test-browser test-hosts lint generate reference wheels bench dev pins
.PRECIOUS: .envs/%/ready
.NOTPARALLEL:

demo: generate wheels .envs/demo/ready
	@$(call install_wheels,demo)
	@.envs/demo/bin/python -m examples.demo

# The tests run from the built wheels. On Python 3.11 they cover httpx 0.29, Strands 1.45, tokenizers 0.x and
# NeMo Agent Toolkit 1.8. Then all of them run on Python 3.13 with the newest frameworks.
pytest = $(call install_wheels,$(1)) && .envs/$(1)/bin/pytest -q -n 2 --dist loadgroup
test: lint .envs/oldest/ready .envs/oldest-nemo/ready
	$(call pytest,oldest) tests/sdk tests/targets/test_strands.py tests/conformance --targets strands
	$(call pytest,oldest-nemo) tests/hive/search tests/targets/test_nemo.py tests/conformance --targets nemo \
		-k "not postgresql"
	$(call pytest,newest)

# These frameworks do not resolve with the rest, so each has its own environment.
APART := crewai langflow litellm
test-all: test test-browser $(addprefix test-,$(APART))
$(addprefix test-,$(APART)): test-%: wheels .envs/%/ready
	$(call pytest,$*) tests/targets/test_$*.py tests/conformance --targets $*
	$(call mypy,$*) generated/$*-bhived $(wildcard integrations/bhived_frameworks/$**)

# Drives the console in $CHROMIUM, in the Chromium on PATH, or in the one from `playwright install chromium`.
test-browser: wheels .envs/newest/ready
	$(call pytest,newest) tests/hive/console -m browser

# Runs the real Codex, Gemini CLI and Copilot against a scripted model. It needs Node 20 or later,
# and PowerShell or micromamba.
test-hosts: wheels .envs/newest/ready .envs/hosts/ready
	$(call pytest,newest) tests/hosts -m npm_hosts

.envs/hosts/ready: tests/hosts/package.json
	@mkdir -p $(@D) && cp $< $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --no-package-lock
	command -v pwsh || micromamba create -y -q -p $(CURDIR)/.envs/powershell -c conda-forge powershell
	@touch $@

lint: wheels .envs/newest/ready
	@$(call install_wheels,newest)
	.envs/newest/bin/python -m generator --check
	.envs/newest/bin/ruff check .
	.envs/newest/bin/ruff format --check .
	.envs/newest/bin/lint-imports --no-cache --no-logo
	$(call mypy,newest) $(addprefix --exclude ,$(APART)) generated generator integrations server examples benchmarks

mypy = MYPYPATH=$(subst $(space),:,generated integrations server $(wildcard generated/*-*)) \
	.envs/$(1)/bin/mypy --cache-dir .envs/$(1)/mypy

generate: .envs/build/ready
	@.envs/build/bin/python -m generator

# Rewrites docs/reference-*.md from the commands' help and the docstrings.
reference: wheels .envs/newest/ready
	@$(call install_wheels,newest)
	@.envs/newest/bin/python -m generator.manual

wheels: .envs/build/ready
	@rm -rf dist
	@for folder in $(WHEEL_FOLDERS); do \
		$(UV) build -q --wheel --no-build-isolation -p .envs/build -o dist $$folder || exit; \
	done
	@.envs/build/bin/python -m generator.dify_package dist/bhived.difypkg
	@echo "dist/: $$(ls dist | wc -l) packages built"

# These name folders of real lessons and traffic (see docs/benchmarks.md). LARGE=1 adds 100,000 lessons.
RETRIEVAL ?= $(firstword $(wildcard ../*/retrieval))
REPLAY ?= $(firstword $(wildcard ../*/replay))
FAILURES ?= $(firstword $(wildcard ../*/failures))
RUNS ?= $(firstword $(wildcard ../*/runs))
on_retrieval = $(if $(RETRIEVAL),--retrieval $(RETRIEVAL))
on_failures = $(if $(FAILURES),--failures $(FAILURES))
# Runs benchmark $(2) with the options $(3), if the folder $(1) is set.
with_data = $(if $($(1)),.envs/bench/bin/python -m benchmarks.$(2) $(3),echo "Set $(1) for benchmarks/$(2).py.")
set_up_apart = $(foreach name,$(APART),$(if $(wildcard .envs/$(name)/ready),$(name)))
bench: wheels .envs/newest/ready .envs/bench/ready .envs/client/ready
	@$(foreach env,newest bench client $(set_up_apart),$(call install_wheels,$(env)) &&) true
	@.envs/client/bin/python -m benchmarks.client --hive-python .envs/newest/bin/python
	@.envs/newest/bin/python -m benchmarks.frameworks
	@.envs/newest/bin/python -m benchmarks.recall
	@.envs/newest/bin/python -m benchmarks.guard $(RETRIEVAL) $(REPLAY)
	@.envs/newest/bin/python -m benchmarks.hook
	@.envs/newest/bin/python -m benchmarks.commands $(on_retrieval)
	@.envs/newest/bin/python -m benchmarks.console
	@$(call with_data,REPLAY,replay,--replay $(REPLAY))
	@$(call with_data,REPLAY,failures,--replay $(REPLAY) $(on_failures))
	@$(call with_data,RUNS,learning,--runs $(RUNS) $(on_failures))
	@$(call with_data,$(if $(REPLAY),RUNS,REPLAY),load,--runs $(RUNS) --lessons $(REPLAY)/lessons.jsonl)
	@$(call with_data,RETRIEVAL,search,$(on_retrieval) $(if $(LARGE),--large))

# An editable install of everything in .venv, for an editor and for single tests.
dev: $(UV)
	$(UV) venv -q --allow-existing -p 3.13 .venv
	$(UV) pip install -q -p .venv --no-deps -r requirements/newest.txt $(addprefix -e ,$(WHEEL_FOLDERS))

# Rewrites requirements/*.txt from requirements/*.in. UPGRADE=1 moves to the newest versions.
compile = $(UV) pip compile -q --universal --no-header --no-annotate --python-version $(2) $(if $(UPGRADE),--upgrade) \
	requirements/$(1).in $(3) -o requirements/$(1).txt
pins: $(UV)
	$(call compile,newest,3.13,pyproject.toml --extra postgres)
	$(call compile,build,3.11)
	$(UV) pip compile -q --universal --no-header --no-annotate --python-version 3.11 $(if $(UPGRADE),--upgrade) \
		pyproject.toml --extra postgres -o deploy/requirements.txt
	$(call compile,client,3.11,pyproject.toml)
	$(call compile,demo,3.11,pyproject.toml --extra server)
	$(call compile,bench,3.11,pyproject.toml --extra server)
	$(call compile,oldest,3.11,pyproject.toml --extra server)
	$(call compile,oldest-nemo,3.11,pyproject.toml --extra server)
	$(foreach name,$(APART),$(call compile,$(name),3.13,pyproject.toml --extra server) &&) true

install_wheels = $(UV) pip install -q -p .envs/$(1) --no-deps --reinstall dist/*.whl

python_for_newest := 3.13
$(foreach name,$(APART),$(eval python_for_$(name) := 3.13))
python_for_oldest := 3.11
python_for_oldest-nemo := 3.11
.envs/%/ready: requirements/%.txt | $(UV)
	@echo "Setting up $(@D)"
	@$(UV) venv -q --clear -p $(or $(python_for_$*),.envs/uv/bin/python) $(@D)
	@$(UV) pip sync -q -p $(@D) $<
	@touch $@

$(UV):
	@$(PYTHON) -m venv .envs/uv
	@.envs/uv/bin/pip install -q --disable-pip-version-check uv==$(UV_VERSION)
