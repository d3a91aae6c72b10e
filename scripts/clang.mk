# SPDX-License-Identifier: MIT OR GPL-2.0-only

CLANG_VERSIONS ?= 14 19
CLANG_TARGETS := $(addprefix clang/,$(CLANG_VERSIONS))

.PHONY: test-clang $(CLANG_TARGETS)

test-clang:
	$(Q)scripts/install-deps build clang test
	$(Q)$(MAKE) --no-print-directory --keep-going $(CLANG_TARGETS)

# Each compiler's code has to get past the verifier, and the guests' subset loads all of it.
$(CLANG_TARGETS): clang/%:
	$(Q)$(MAKE) --no-print-directory --jobs=$$(nproc) BUILD=$(BUILD)/clang-$* \
		CC=clang-$* CLANG=clang-$* WERROR=1 all test-tools
	$(Q)BUILD=$(BUILD)/clang-$* tests/run -m guest $(PYTEST_ARGS)
