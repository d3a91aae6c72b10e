# SPDX-License-Identifier: MIT OR GPL-2.0-only

BENCH := $(BUILD)/tests/bench
BENCH_TOOLS := $(addprefix $(BENCH)/,driver tc_driver baselines name_trie empty_hooks layouts)

.PHONY: bench bench-quick bench-layouts bench-tools

bench-tools: $(BENCH_TOOLS) $(BENCH)/sender

# The sub-make looks for the compilers and libraries after they have been installed.
bench-quick: ROWS := '^(ipv4-10k|ipv4-1m|load-1m|read-ipv4|load-names-1m|quic-initial|ban-20k)$$'
bench-layouts: ROWS := '^layouts'
bench bench-quick bench-layouts:
	$(Q)scripts/install-deps build bench
	$(Q)$(MAKE) --no-print-directory all bench-tools
	$(Q)BUILD=$(BUILD) bash -o pipefail -c 'tests/bench/run "$$@" | tee $(BUILD)/$@.md' - $(ROWS)

$(BENCH)/%.skel.h: $(BENCH)/%.bpf.o
	$(call say,SKEL)
	$(Q)$(BPFTOOL) gen skeleton $< name $*_bpf >$@

$(BENCH_TOOLS:=.o): %.o: %.skel.h
$(BENCH_TOOLS:=.o): private USER_FLAGS += -isystem $(BENCH)

$(BENCH)/driver $(BENCH)/tc_driver: $(BENCH)/race.o
$(BENCH)/layouts: $(BENCH)/builders.o
$(BENCH_TOOLS) $(BENCH)/sender: %: %.o $(BENCH)/tool.o
	$(call say,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)
