# SPDX-License-Identifier: MIT OR GPL-2.0-only

GUEST_KERNEL ?= 6.1

.PHONY: test-guest

test-guest:
	$(Q)scripts/install-deps build test vm
	$(Q)$(MAKE) --no-print-directory all test-tools
	$(Q)BUILD=$(abspath $(BUILD)) scripts/guest --kernel $(GUEST_KERNEL) tests/run -m guest
