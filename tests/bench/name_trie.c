// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Fills the trie of names from a file of its keys and pins the program that uses it. */
#include <bpf/bpf.h>
#include <err.h>
#include <stdlib.h>

#include "name_trie.skel.h"
#include "tool.h"

int main(int argc, char **argv)
{
	struct name_trie_bpf *trie = name_trie_bpf__open();
	size_t count, key_bytes = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
	const __u8 list = 1, *keys;

	if (key_bytes <= sizeof(__u32))
		errx(2, "usage: name_trie KEY-BYTES KEYS PIN");
	if (!trie)
		err(1, "cannot open the trie");
	keys = map_records(argv[2], key_bytes, &count);
	trie->rodata->longest_name = key_bytes - sizeof(__u32);
	must(bpf_map__set_key_size(trie->maps.names, key_bytes), "size a key");
	must(bpf_map__set_max_entries(trie->maps.names, count), "size the trie");
	must(name_trie_bpf__load(trie), "load the trie");
	for (size_t i = 0; i < count; i++)
		must(bpf_map_update_elem(bpf_map__fd(trie->maps.names), keys + i * key_bytes, &list,
					 BPF_ANY),
		     "fill the trie");
	must(bpf_program__pin(trie->progs.name_trie, argv[3]), "pin the trie");
	name_trie_bpf__destroy(trie);
	return 0;
}
