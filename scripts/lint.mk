# SPDX-License-Identifier: MIT OR GPL-2.0-only

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy

LINT_FILES := $(shell find .ci bpf include packaging scripts tests user vmlinux.h \
	-name __pycache__ -prune -o -name '.*_cache' -prune -o -type f -print 2>/dev/null)
scripts_run_by = $(shell awk 'FNR == 1 && /^\043!.*$(1)/ { print FILENAME }' $(LINT_FILES))

LINT_C := $(filter %.c %.h,$(LINT_FILES))
LINT_SHELL = $(sort $(filter %.sh %.bash,$(LINT_FILES)) $(call scripts_run_by,[\/ ](ba)?sh))
LINT_ALL_PYTHON = $(sort $(filter %.py,$(LINT_FILES)) $(call scripts_run_by,python))
LINT_PYTHON = $(filter-out tests/%,$(LINT_ALL_PYTHON)) $(filter tests/bench/%,$(LINT_ALL_PYTHON))

# Headers are checked through the files that include them, so include/ is checked as both kinds.
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(LINT_C)))
TIDY_BPF_TARGETS := $(filter %.bpf.c,$(TIDY_TARGETS))
TIDY_USER_TARGETS := $(filter-out %.bpf.c,$(TIDY_TARGETS))

LINT_TARGETS := lint-format lint-shell lint-python lint-build lint-tidy

.PHONY: format lint $(LINT_TARGETS) $(TIDY_TARGETS)

format:
	$(Q)scripts/install-deps lint
	$(Q)$(CLANG_FORMAT) -i $(LINT_C)

# In a build directory of its own, since objects built without -Werror would prove nothing.
lint:
	$(Q)scripts/install-deps build lint
	$(Q)$(MAKE) --no-print-directory --keep-going --output-sync --jobs=$$(nproc) \
		BUILD=$(BUILD)/lint WERROR=1 $(LINT_TARGETS)

lint-format:
	$(Q)$(CLANG_FORMAT) --dry-run --Werror $(LINT_C)

lint-shell:
	$(Q)shellcheck --external-sources $(LINT_SHELL)

lint-python:
	$(Q)$(if $(strip $(LINT_PYTHON)),/usr/bin/python3 -m mypy --strict --scripts-are-modules \
		--no-error-summary --cache-dir=$(BUILD)/mypy $(LINT_PYTHON))

lint-build: all test-tools bench-tools

lint-tidy: $(TIDY_TARGETS)

# -fno-caret-diagnostics only drops the count of warnings ignored in system headers.
TIDY = $(CLANG_TIDY) --quiet $< -- -fno-caret-diagnostics

$(TIDY_BPF_TARGETS): tidy/%: %
	$(Q)$(TIDY) $(BPF_FLAGS)

# Building the object first generates the skeletons that the file includes.
$(TIDY_USER_TARGETS): tidy/%.c: %.c $(BUILD)/%.o
	$(Q)$(TIDY) $(USER_FLAGS) -isystem $(BUILD)/$(<D) --no-system-header-prefix=bpf/libbpf.h
