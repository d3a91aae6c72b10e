// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "image/cuckoo_fill.h"

#define SPARSE_BUCKETS_A_KEY 3
#define BATCH 4096
#define MAX_QUEUED 65536
#define PREFETCH_AHEAD 48
#define MAX_FINAL_ROUNDS 2000

/* A key that needs a slot. If both its buckets are full, a bit of `word` says where to evict. */
struct homeless {
	uint64_t word;
	uint64_t high;
	uint64_t first_bucket;
};

struct filler {
	char *buckets;
	struct array queue; /* of struct homeless */
	uint64_t coin;
	size_t first_until; /* how full a first bucket gets before an emptier second one wins */
};

static __always_inline char *bucket_of(const struct filler *filler, enum cuckoo_width width,
				       const struct homeless *key, bool second)
{
	uint64_t stride = cuckoo_stride(cuckoo_stored_hash(width, key->word));

	return filler->buckets + (key->first_bucket + (second ? stride : 0)) * CUCKOO_SLOTS * width;
}

/* A slot's first byte has its tag, and slots fill in order. */
static __always_inline size_t slots_used(const char *bucket, enum cuckoo_width width)
{
	return !!bucket[0] + !!bucket[width];
}

static __always_inline void write_slot(char *slot, enum cuckoo_width width,
				       const struct homeless *key)
{
	memcpy(slot, key, width);
}

static __always_inline struct homeless evict(struct filler *filler, enum cuckoo_width width,
					     const struct homeless *key)
{
	char *bucket = bucket_of(filler, width, key, key->word & cuckoo_second(width)), *slot;
	struct homeless victim = { .first_bucket =
					   (bucket - filler->buckets) / CUCKOO_SLOTS / width };

	filler->coin = filler->coin * HASH_GOLDEN + 1;
	slot = bucket + (filler->coin >> 63) * width;
	memcpy(&victim, slot, width);
	write_slot(slot, width, key);
	if (victim.word & cuckoo_second(width))
		victim.first_bucket -= cuckoo_stride(cuckoo_stored_hash(width, victim.word));
	victim.word ^= cuckoo_second(width);
	return victim;
}

/* Places every queued key. Those that it evicts wait for the next round, so no miss stalls it. */
static __always_inline void place_round(struct filler *filler, enum cuckoo_width width)
{
	size_t count = array_count(&filler->queue, struct homeless), evicted = 0;
	struct homeless *queue = filler->queue.data;

	for (size_t at = 0; at < count; at++) {
		const struct homeless *ahead = &queue[MIN(at + PREFETCH_AHEAD, count - 1)];
		struct homeless key = queue[at];
		size_t used[2] = { slots_used(bucket_of(filler, width, &key, false), width),
				   slots_used(bucket_of(filler, width, &key, true), width) };
		bool second = used[1] < used[0] && used[0] >= filler->first_until;

		__builtin_prefetch(bucket_of(filler, width, ahead, false), 1);
		__builtin_prefetch(bucket_of(filler, width, ahead, true), 1);
		if (used[second] == CUCKOO_SLOTS) {
			queue[evicted++] = evict(filler, width, &key);
			continue;
		}
		key.word = (key.word & ~cuckoo_second(width)) |
			   (uint64_t)second * cuckoo_second(width);
		write_slot(bucket_of(filler, width, &key, second) + used[second] * width, width,
			   &key);
	}
	filler->queue.bytes = evicted * sizeof(*queue);
}

static void place_queue(struct filler *filler, enum cuckoo_width width)
{
	if (width == CUCKOO_16)
		place_round(filler, CUCKOO_16);
	else if (width == CUCKOO_32)
		place_round(filler, CUCKOO_32);
	else if (width == CUCKOO_NAME)
		place_round(filler, CUCKOO_NAME);
	else
		place_round(filler, CUCKOO_WIDE);
}

static void queue_batch(struct filler *filler, struct image *image, const struct cuckoo_job *job,
			size_t count)
{
	struct homeless *queued = array_extend(&filler->queue, count * sizeof(*queued));
	struct cuckoo_key keys[BATCH];

	job->feed(image, job->context, count, keys);
	for (size_t at = 0; at < count; at++) {
		struct hash hash = keys[at].hash;

		queued[at] =
			(struct homeless){ cuckoo_check(job->width, hash) | keys[at].tag,
					   keys[at].high, table_index(job->table, hash.place) };
	}
}

/* So long a queue means that some keys have no place, and going on would take quadratic time. */
static bool is_jammed(const struct filler *filler)
{
	return array_count(&filler->queue, struct homeless) > MAX_QUEUED;
}

static size_t buckets_for(const struct cuckoo_job *job)
{
	size_t sparse = MAX(job->count * SPARSE_BUCKETS_A_KEY, CUCKOO_MIN_BUCKETS);
	size_t dense = job->count * 100 / job->load_percent / CUCKOO_SLOTS;

	if (job->width == CUCKOO_16)
		return MAX(dense, CUCKOO_16_MIN_BUCKETS);
	return sparse <= CUCKOO_SPARSE_BUCKETS ? sparse : MAX(dense, CUCKOO_SPARSE_BUCKETS + 1);
}

bool cuckoo_fill(struct builder *builder, const struct cuckoo_job *job)
{
	size_t buckets = buckets_for(job);
	struct filler filler = {};
	bool placed;

	filler.buckets = builder_table(builder, job->table, buckets,
				       (buckets + CUCKOO_REACH) * CUCKOO_SLOTS * job->width);
	if (!filler.buckets)
		return false;
	filler.first_until = cuckoo_is_sparse(job->table) ? CUCKOO_SLOTS : 0;
	for (size_t start = 0; start < job->count && !is_jammed(&filler); start += BATCH) {
		queue_batch(&filler, builder->image, job, MIN(BATCH, job->count - start));
		place_queue(&filler, job->width);
	}
	for (int round = 0; round < MAX_FINAL_ROUNDS && !is_jammed(&filler); round++)
		place_queue(&filler, job->width);
	placed = !filler.queue.bytes;
	array_free(&filler.queue);
	return placed;
}
