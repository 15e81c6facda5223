/*
 * Primary-key tables: which files of a bucket have to be merged with each other.
 *
 * Each file is sorted by key, and its manifest entry has its least and greatest key. A section is a
 * set of files whose key ranges overlap, directly or by way of others, so that all records of a key
 * lie in one section. Within it, files of one level that do not overlap form a sorted run, which
 * the merge reads as one input. Java's IntervalPartition finds the same sections.
 *
 * A section becomes one split. If it needs no merge, each of its files becomes one.
 */
#ifndef PAIMON_READ_PLAN_SECTION_H
#define PAIMON_READ_PLAN_SECTION_H

#include "read/plan/split.h"

/* Appends the bucket's splits, section by section in key order. */
extern void plan_sections(const ScanSpec *spec, SegmentArray bucket, SplitArray *splits);

#endif
