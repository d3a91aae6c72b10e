# SPDX-License-Identifier: MIT OR GPL-2.0-only

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
BASHCOMPDIR ?= $(PREFIX)/share/bash-completion/completions
# Debian's zsh reads site-functions only under /usr/local.
DEBIAN_USR = $(and $(filter /usr,$(abspath $(PREFIX))),$(wildcard /etc/debian_version))
ZSHCOMPDIR ?= $(PREFIX)/share/zsh/$(if $(DEBIAN_USR),vendor-completions,site-functions)
SYSTEMDUNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVRULESDIR ?= $(PREFIX)/lib/udev/rules.d
# fail2ban reads only /etc, but a private prefix must stay installable without root.
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(abspath $(PREFIX))),,$(PREFIX))/etc

VERSION = $(shell sed -n 's/^.define VERSION "\(.*\)"$$/\1/p' user/main.c)
UNITS := $(notdir $(wildcard packaging/systemd/*))

# Calls $(1) with the source and the destination of each text file.
define each_text_file
$(call $(1),packaging/man/bloomxdp.8,$(MANDIR)/man8/bloomxdp.8)
$(call $(1),packaging/completion/bloomxdp.bash,$(BASHCOMPDIR)/bloomxdp)
$(call $(1),packaging/completion/_bloomxdp,$(ZSHCOMPDIR)/_bloomxdp)
$(call $(1),packaging/fail2ban/bloomxdp.conf,$(SYSCONFDIR)/fail2ban/action.d/bloomxdp.conf)
$(call $(1),packaging/udev/90-bloomxdp.rules,$(UDEVRULESDIR)/90-bloomxdp.rules)
$(foreach unit,$(UNITS),$(call $(1),packaging/systemd/$(unit),$(SYSTEMDUNITDIR)/$(unit)))
endef

# The sources name a bare bloomxdp, so that they also work when copied by hand.
define install_text
$(call announce,INSTALL,$(2))
$(Q)install -D -m 644 $(1) '$(DESTDIR)$(2)'
$(Q)sed -E -e 's:^(ExecStart=|bloomxdp = )bloomxdp:\1$(BINDIR)/bloomxdp:' \
	-e 's/@VERSION@/$(VERSION)/' $(1) >'$(DESTDIR)$(2)'

endef

define remove_file
$(call announce,REMOVE,$(2))
$(Q)rm -f '$(DESTDIR)$(2)'

endef

announce = $(if $(Q),@printf '  %-7s %s\n' $(1) '$(DESTDIR)$(2)')

.PHONY: deb install uninstall

install: $(BUILD)/bloomxdp
	$(call announce,INSTALL,$(BINDIR)/bloomxdp)
	$(Q)install -D -m 755 $< '$(DESTDIR)$(BINDIR)/bloomxdp'
	$(call each_text_file,install_text)

uninstall:
	$(call remove_file,,$(BINDIR)/bloomxdp)
	$(call each_text_file,remove_file)

deb:
	$(Q)scripts/install-deps build deb
	$(Q)scripts/build-deb $(VERSION) $(BUILD)
