# SPDX-License-Identifier: MIT OR GPL-2.0-only

TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

SANITIZED := $(BUILD)/sanitized
SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
SANITIZED_TESTS := $(patsubst %,tests/test_%.py,ambiguity bans commands downloads formats guards \
	lists saved_forms snapshots tables urls why)
# No command exits with this, so a test that expects a refusal cannot take a finding for one.
SANITIZER_STATUS := 99

# Between them, these run every outside program that the tests use.
TOOL_TESTS := test_clients and (dig or curl_by_name or chromium) or test_ngtcp2 or test_values \
	or an_open_ssh_connection or outlives_its_session or test_replies_get_in or test_nftables \
	or quotes_a_driver or the_old_snapshot or test_packed or tshark_finds_each or test_fail2ban \
	or test_units or test_install or test_manual or test_completion or test_recipes

.PHONY: test test-package test-readme test-sanitized test-tools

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

test-package:
	$(Q)scripts/install-deps build test install
	$(Q)$(MAKE) --no-print-directory all test-tools deb
	$(Q)BUILD=$(BUILD) scripts/test-package $(BUILD)/bloomxdp_$(VERSION)_*.deb $(PYTEST_ARGS)

test-readme:
	$(Q)scripts/install-deps install
	$(Q)scripts/test-readme $(or $(PYTEST_ARGS),-k '$(TOOL_TESTS)')

test-tools: $(TEST_TOOLS)

$(TEST_TOOLS): %: %.o
	$(call say,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs libbpf)
