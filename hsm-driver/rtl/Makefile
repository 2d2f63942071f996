# Builds the simulated card and the test benches. Needs Verilator 5 and a C++ compiler.

ROOT := $(abspath ../..)
OUT ?= $(ROOT)/target/card
PACKAGES := src/card_regs_pkg.sv src/card_pkg.sv
SOURCES := $(PACKAGES) $(filter-out $(PACKAGES),$(wildcard src/*.sv))
BENCHES := $(patsubst tb/%.sv,%,$(wildcard tb/*_tb.sv))
VERILATOR := verilator --quiet --assert --x-initial unique

.PHONY: simulator lint benches sources
simulator: $(OUT)/kemd-card-sim

$(OUT)/kemd-card-sim: $(SOURCES) sim/main.cpp
	@mkdir -p $(OUT)
	$(VERILATOR) --cc --exe --build -O3 -MAKEFLAGS '-s OPT_FAST=-O2' --Mdir $(OUT)/sim.obj -o $@ \
		--top kemd_card $(SOURCES) $(abspath sim/main.cpp)

lint:
	$(VERILATOR) --lint-only -Wall lint.vlt --top kemd_card $(SOURCES)

benches: $(BENCHES:%=$(OUT)/%) $(OUT)/sha512.txt $(OUT)/tuplehash256.txt
	cd $(OUT) $(BENCHES:%=&& ./% +verilator+rand+reset+2 +verilator+seed+1 +verilator+quiet)

$(OUT)/%_tb: tb/%_tb.sv $(SOURCES)
	@mkdir -p $(OUT)
	$(VERILATOR) --binary -MAKEFLAGS '-s OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0' \
		--Mdir $@.obj -o $@ --top $*_tb $(SOURCES) $<

$(OUT)/%.txt: tb/hash_vectors.py
	@mkdir -p $(OUT)
	python3 $< $* >$@

sources:
	@echo $(SOURCES)

.DELETE_ON_ERROR:
