PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := -m pytest -q --numprocesses auto --dist worksteal
SYNTH := $(BIN)/texstat synth
SAMPLE := --size 512x384 --type png --out sample_images --overwrite --quiet
POROSITY := $(BIN)/texstat assess sample_images/sinter.png --threshold auto --phase 0

.PHONY: demo test lint samples dist bench bench-peers validate

# Exit status 1 means that some samples fail, as they are meant to.
demo: $(VENV)/.has-run
	$(POROSITY) --out build/demo --plot --overwrite
	@echo
	$(BIN)/texstat assess sample_images --exclude 'pores*' || test $$? -eq 1
	@echo
	$(BIN)/texstat scan sample_images/inclusions.png || test $$? -eq 1

test: $(VENV)/.has-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/python $(PYTEST)

lint: $(VENV)/.has-lint $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

samples: $(VENV)/.has-run
	$(SYNTH) grains --name grains --blur 0.7 --noise 0.15 --seed 1 $(SAMPLE)
	$(SYNTH) discs --name pores --fraction 0.12 --radius 4 --level 127.5 --contrast 127.5 --seed 2 $(SAMPLE)
	$(SYNTH) two-phase --name shaded --blur 1 --noise 0.2 --trend vignette --drift 1 --seed 3 $(SAMPLE)
	$(SYNTH) grains --name weld --diameter 6 --second grains,diameter=15 --trend step --trend-in texture \
		--blur 0.7 --noise 0.15 --seed 4 $(SAMPLE)
	$(SYNTH) grains --name coarse --diameter 110 --blur 2 --seed 5 $(SAMPLE)
	$(SYNTH) fibres --name inclusions --length 16 --width 2 --scatter 12 --second fibres,length=16,width=2,angle=70 \
		--anomalies 2 --anomaly-radius 22 --blur 0.8 --noise 0.15 --seed 6 $(SAMPLE)
	rm sample_images/*.truth.*
	$(BIN)/python -m benchmarks.sinter sample_images/sinter.png
	$(POROSITY) --out build/figure --plot --overwrite --quiet
	cp build/figure/sinter.phases.png docs/figures

dist: $(VENV)/.has-dist
	$(BIN)/python -m build

bench: $(VENV)/.has-run
	$(BIN)/python -m benchmarks.speed

bench-peers: $(VENV)/.has-peers
	$(BIN)/python -m benchmarks.peers

validate: $(VENV)/.has-run
	$(BIN)/python -m benchmarks.validation

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra of pyproject.toml; "run" is the plain install.
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter run,$*),,[$*])"
	touch $@
