# SPDX-License-Identifier: MIT OR GPL-2.0-only

TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

SANITIZED := $(BUILD)/sanitized
SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
SANITIZED_TESTS := $(patsubst %,tests/test_%.py,bans commands downloads formats guards lists \
	saved_forms snapshots urls why)
# No command exits with this, so a test that expects a refusal cannot take a finding for one.
SANITIZER_STATUS := 99

.PHONY: test test-sanitized test-tools

# A sub-make builds, so that it sees the compilers and libraries just installed.
test:
	$(Q)scripts/install-deps build test
	$(Q)$(MAKE) --no-print-directory all test-tools
	$(Q)BUILD=$(BUILD) tests/run $(PYTEST_ARGS)

test-sanitized:
	$(Q)scripts/install-deps build test
	$(Q)$(MAKE) --no-print-directory --jobs=$$(nproc) BUILD=$(SANITIZED) \
		CFLAGS='$(SANITIZER_FLAGS)' all test-tools
	$(Q)ASAN_OPTIONS=exitcode=$(SANITIZER_STATUS) \
		UBSAN_OPTIONS=exitcode=$(SANITIZER_STATUS):print_stacktrace=1 \
		BUILD=$(SANITIZED) tests/run $(SANITIZED_TESTS) $(PYTEST_ARGS)

test-tools: $(TEST_TOOLS)

$(TEST_TOOLS): %: %.o
	$(call say,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs libbpf)
