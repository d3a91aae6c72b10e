# SPDX-License-Identifier: MIT OR GPL-2.0-only

BENCH := $(BUILD)/tests/bench
BENCH_TOOLS := $(addprefix $(BENCH)/,driver tc_driver baselines name_trie empty_hooks layouts)

.PHONY: bench bench-layouts bench-tools

bench-tools: $(BENCH_TOOLS)

# The sub-make looks for the compilers and libraries after they have been installed.
bench:
	$(Q)scripts/install-deps build bench
	$(Q)$(MAKE) --no-print-directory all bench-tools
	$(Q)BUILD=$(BUILD) tests/bench/run

bench-layouts:
	$(Q)scripts/install-deps build bench
	$(Q)$(MAKE) --no-print-directory bench-tools
	$(Q)BUILD=$(BUILD) tests/bench/run '^layouts'

$(BENCH)/%.skel.h: $(BENCH)/%.bpf.o
	$(call say,SKEL)
	$(Q)$(BPFTOOL) gen skeleton $< name $*_bpf >$@

$(BENCH_TOOLS:=.o): %.o: %.skel.h
$(BENCH_TOOLS:=.o): private USER_FLAGS += -isystem $(BENCH)

$(BENCH)/driver $(BENCH)/tc_driver: $(BENCH)/race.o
$(BENCH)/layouts: $(BENCH)/builders.o
$(BENCH_TOOLS): %: %.o $(BENCH)/tool.o
	$(call say,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)
