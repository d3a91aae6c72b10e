# SPDX-License-Identifier: MIT OR GPL-2.0-only

TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

.PHONY: test test-tools

# A sub-make builds, so that it sees the compilers and libraries just installed.
test:
	$(Q)scripts/install-deps build test
	$(Q)$(MAKE) --no-print-directory all test-tools
	$(Q)BUILD=$(BUILD) tests/run $(PYTEST_ARGS)

test-tools: $(TEST_TOOLS)

$(TEST_TOOLS): %: %.o
	$(call say,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs libbpf)
