# SPDX-License-Identifier: MIT OR GPL-2.0-only

# One series or several, which then run at once.
GUEST_KERNEL ?= 6.1
GUEST_TIMEOUT_S ?= 2400
GUEST_TARGETS := $(addprefix guest/,$(GUEST_KERNEL))

.PHONY: test-guest $(GUEST_TARGETS)

test-guest:
	$(Q)scripts/install-deps build test vm
	$(Q)$(MAKE) --no-print-directory all test-tools
	$(Q)$(MAKE) --no-print-directory --keep-going --output-sync \
		--jobs=$(words $(GUEST_TARGETS)) $(GUEST_TARGETS)

$(GUEST_TARGETS): guest/%:
	@echo "Linux $*"
	$(Q)BUILD=$(abspath $(BUILD)) scripts/guest --kernel $* --timeout $(GUEST_TIMEOUT_S) \
		tests/run -m guest $(PYTEST_ARGS)
