# SPDX-License-Identifier: MIT OR GPL-2.0-only

BUILD ?= build
CLANG ?= clang
BPFTOOL ?= $(shell scripts/find-bpftool)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIBRARIES := libarchive libbpf libcjson libcurl libidn2 libmnl libpcap libxxhash zlib
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes $(if $(WERROR),-Werror)
USER_FLAGS = -std=gnu11 -fno-strict-aliasing -D_GNU_SOURCE $(WARNINGS) -Iuser -Iinclude -isystem $(BUILD)/skeletons \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
USER_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lunistring -lm
BPF_FLAGS := -target bpf -mcpu=v3 -std=gnu11 -fno-strict-aliasing -O2 -g -Wall -Wextra $(if $(WERROR),-Werror) \
	-I. -Ibpf -Iinclude

ifeq ($(V),1)
  Q :=
  say :=
else
  Q := @
  say = @printf '  %-6s %s\n' $(1) $@
endif

USER_SOURCES := $(wildcard user/*.c user/*/*.c)
USER_OBJECTS := $(USER_SOURCES:%.c=$(BUILD)/%.o)
BPF_SOURCES := $(wildcard bpf/*.bpf.c)
SKELETONS := $(BPF_SOURCES:bpf/%.bpf.c=$(BUILD)/skeletons/%.skel.h)

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/bloomxdp

$(BUILD)/bloomxdp: $(USER_OBJECTS)
	$(call say,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(BUILD)/%.bpf.o: %.bpf.c
	$(call say,BPF)
	$(Q)mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_FLAGS) -MMD -MP -c -o $@ $<

# Linking drops DWARF and keeps BTF, which is all that the kernel reads.
$(BUILD)/skeletons/%.skel.h: $(BUILD)/bpf/%.bpf.o
	$(call say,SKEL)
	$(Q)mkdir -p $(@D)
	$(Q)$(BPFTOOL) gen object $(@:.skel.h=.o) $<
	$(Q)$(BPFTOOL) gen skeleton $(@:.skel.h=.o) name $*_bpf >$@

$(BUILD)/%.o: %.c
	$(call say,CC)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(USER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/user/kernel/programs.o: $(SKELETONS)

clean:
	$(Q)rm -rf $(BUILD)

include $(wildcard scripts/*.mk tests/*.mk tests/*/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
