# Builds the simulated card and the test benches. Needs Verilator 5, Python 3.11 and a C++ compiler.

ROOT := $(abspath ../..)
OUT ?= $(ROOT)/target/card
PROGRAM := $(OUT)/ml_kem_program_pkg.sv
PACKAGES := src/card_regs_pkg.sv src/card_pkg.sv $(wildcard src/*/*_pkg.sv) $(PROGRAM)
SOURCES := $(PACKAGES) $(filter-out $(PACKAGES),$(wildcard src/*.sv src/*/*.sv))
BENCHES := $(patsubst tb/%.sv,%,$(wildcard tb/*_tb.sv))
VERILATOR := verilator --quiet --assert --x-initial unique

MATRIX := -GMatrix=1 -GSlots=4

.PHONY: simulator matrix version-1 lint benches leakage-test sources
simulator: $(OUT)/kemd-card-sim
matrix: $(OUT)/matrix/kemd-card-sim

$(OUT)/matrix/kemd-card-sim: OPTIONS += $(MATRIX)

$(OUT)/kemd-card-sim $(OUT)/matrix/kemd-card-sim: $(SOURCES) sim/main.cpp
	@mkdir -p $(@D)
	$(VERILATOR) --cc --exe --build -O3 -MAKEFLAGS '-s OPT_FAST=-O2' --Mdir $(@D)/sim.obj -o $@ \
		--top kemd_card $(OPTIONS) $(SOURCES) $(abspath sim/main.cpp)

# The released card, which the driver must still drive.
version-1: $(OUT)/version-1/kemd-card-sim

$(OUT)/version-1/kemd-card-sim: $(ROOT)/tests/fixtures/card-version-1.tar.gz
	@mkdir -p $(@D)
	tar -xzmf $< -C $(@D)
	$(MAKE) -C $(@D) OUT=$(@D) simulator

$(PROGRAM): $(wildcard program/*.py) registers.toml
	@mkdir -p $(OUT)
	python3 -B -m program >$@

lint: $(SOURCES)
	$(VERILATOR) --lint-only -Wall lint.vlt --top kemd_card_pins $(SOURCES) board/*.sv
	$(VERILATOR) --lint-only -Wall lint.vlt --top kemd_card_pins $(MATRIX) $(SOURCES) board/*.sv

benches: $(BENCHES:%=$(OUT)/%) $(OUT)/sha512.txt $(OUT)/tuplehash256.txt $(OUT)/acvp.txt
	cd $(OUT) $(BENCHES:%=&& ./% +verilator+rand+reset+2 +verilator+seed+1 +verilator+quiet)

# Only the whole card runs long enough to repay optimising.
BENCH_OPT = -O0
$(OUT)/kemd_card_tb: BENCH_OPT = -O1
# It upsets the card's registers on purpose.
$(OUT)/kemd_card_tb: VERILATOR += -Wno-MULTIDRIVEN -Wno-ENUMVALUE

$(OUT)/%_tb: tb/%_tb.sv $(SOURCES)
	@mkdir -p $(OUT)
	$(VERILATOR) --binary -MAKEFLAGS '-s OPT_FAST=$(BENCH_OPT) OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0' \
		--Mdir $@.obj -o $@ --top $*_tb $(SOURCES) $<

leakage-test: $(OUT)/leakage

$(OUT)/leakage: $(wildcard leak/*.sv) $(SOURCES)
	$(VERILATOR) --binary -O3 -MAKEFLAGS '-s OPT_FAST=-O2 VM_PARALLEL_BUILDS=0' \
		--Mdir $@.obj -o $@ --top leakage $(SOURCES) leak/*.sv

$(OUT)/acvp.txt: tb/acvp_vectors.py
	@mkdir -p $(OUT)
	python3 $< $(KEM_VECTORS)/standards >$@

$(OUT)/%.txt: tb/hash_vectors.py
	@mkdir -p $(OUT)
	python3 $< $* >$@

sources: $(SOURCES)
	@echo $(SOURCES)

.DELETE_ON_ERROR:
