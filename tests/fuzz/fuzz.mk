# SPDX-License-Identifier: MIT OR GPL-2.0-only
#
# Each tests/fuzz/NAME.fuzz.c is a target, which `make fuzz-NAME` runs. It starts from the files in
# tests/fuzz/seeds/NAME/ and any that a rule for $(FUZZ)/NAME.seeds makes, and uses
# tests/fuzz/NAME.dict if there is one. Giving its binary the file of a failure replays that.

FUZZ_SECONDS ?= 20
FUZZ := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%.fuzz.c,%,$(wildcard tests/fuzz/*.fuzz.c))
FUZZ_RUNS := $(addprefix fuzz-,$(FUZZ_NAMES))
FUZZ_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all
FUZZ_SOURCES := tests/fuzz/harness.c \
	$(wildcard $(patsubst %,user/%/*.c,base explain fetch formats image lists snapshot))

.PHONY: fuzz $(FUZZ_RUNS)

# A sub-make builds, so that it sees the compilers and libraries just installed.
fuzz:
	$(Q)scripts/install-deps build fuzz
	$(Q)$(MAKE) --no-print-directory --keep-going --jobs=$$(nproc) $(FUZZ_RUNS)

# The product's messages about bad input are muted. The corpus is kept for the next run.
$(FUZZ_RUNS): fuzz-%: $(FUZZ)/% $(FUZZ)/%.seeds
	$(call say,FUZZ)
	$(Q)mkdir -p $<.corpus
	$(Q)$< -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=60 -close_fd_mask=2 \
		-artifact_prefix=$<- $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
		$<.corpus $<.seeds $(wildcard tests/fuzz/seeds/$*) 2>$<.log || \
		{ grep -v "^#[0-9]" $<.log | tail -n 80; exit 1; }
	$(Q)sed -n 's/^Done/$*: no failure in/p' $<.log

$(FUZZ)/%.o: %.c
	$(call say,CC)
	$(Q)mkdir -p $(@D)
	$(Q)$(CLANG) $(USER_FLAGS) $(CPPFLAGS) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

$(addprefix $(FUZZ)/,$(FUZZ_NAMES)): $(FUZZ)/%: $(FUZZ)/tests/fuzz/%.fuzz.o \
		$(FUZZ_SOURCES:%.c=$(FUZZ)/%.o)
	$(call say,LINK)
	$(Q)$(CLANG) $(FUZZ_FLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(FUZZ)/%.seeds:
	$(Q)mkdir -p $@

$(FUZZ)/list.seeds: tests/fuzz/seeds/list/addresses
	$(Q)mkdir -p $@
	$(Q)for packer in gzip xz zstd zip; do $$packer -q <$< >$@/$$packer || exit; done
	$(Q)tar --create --blocking-factor=1 --file=$@/tar $<
	$(Q)iconv --from-code=UTF-8 --to-code=UTF-16 $< >$@/utf-16

$(FUZZ)/snapshot.seeds: $(BUILD)/bloomxdp $(wildcard tests/fuzz/seeds/list/*)
	$(Q)mkdir -p $@
	$(Q)cd tests/fuzz/seeds/list && for list in *; do \
		$(abspath $<) build $$list --allow hosts --flag ranges \
			--output $(abspath $@)/$$list >/dev/null || exit; done

$(FUZZ)/frames: $(FUZZ)/tests/fuzz/frames/machine.o

$(FUZZ)/tests/fuzz/frames/machine.o $(BUILD)/tests/fuzz/frames/machine.o \
	tidy/tests/fuzz/frames/machine.c: USER_FLAGS += -Ibpf

# BPF allows unaligned loads.
$(FUZZ)/tests/fuzz/frames/machine.o: FUZZ_FLAGS += -fno-sanitize=alignment -Wno-pass-failed

$(FUZZ)/frames.seeds: tests/fuzz/frames/seeds.py $(wildcard tests/support/*.py)
	$(Q)mkdir -p $@
	$(Q)PYTHONPATH=tests /usr/bin/python3 -B $< $@

# `make lint` compiles this too, and the BPF sources are written for clang.
$(BUILD)/tests/fuzz/frames/machine.o: CC := $(CLANG)
$(BUILD)/tests/fuzz/frames/machine.o: WARNINGS += -Wno-pass-failed
