# SPDX-License-Identifier: MIT OR GPL-2.0-only

.PHONY: demo

# A second make, so that it looks for tools and libraries after they are installed.
demo:
	$(Q)scripts/install-deps build demo
	$(Q)$(MAKE) --no-print-directory all
	$(Q)BUILD=$(abspath $(BUILD)) scripts/demo
