/*
 * What Java's Roaring64Bitmap writes, which is not Roaring's portable 64-bit format. It is an image
 * of the class's memory: an adaptive radix tree over the six bytes of the containers' keys, whose
 * leaves point into an array of slots.
 *
 *     bitmap    0 if empty. Else 1, the number of leaves (8 bytes), the root node, the slots.
 *     node      its type (1), its number of children (2), a prefix of the key with its length (1),
 *               and a body. Then its children, in the order of the keys' next byte.
 *     body      of a leaf, the key (6, big-endian) and the slot (8). The others tell those bytes.
 *     slots     the number of arrays (4), which is 1, a mark (1), the number of slots (4), each
 *               slot, the number of containers (8), the last array (4), the last slot in use (4).
 *     slot      0 if free. Else 1, the container's kind (1), its number of members (4), its data.
 *
 * Java checks none of this, and finds a key by the path to it. So the path must spell the key.
 */
#include "format/sketch/containers.h"
#include "vector/value.h"

#define KEY_SIZE 6
#define NO_CHILD 0xFF
#define UNTRIMMED_MARK 0xFE

typedef enum NodeType
{
	NODE_4,	  /* the children's bytes */
	NODE_16,  /* the same */
	NODE_48,  /* for each possible byte, a child's number or NO_CHILD */
	NODE_256, /* a bit for each possible byte */
	NODE_LEAF
} NodeType;

/* The first three keep bytes in big-endian words. Byte i of those is at i ^ flip. */
static const struct
{
	int capacity;
	int body_size;
	int flip;
} node_types[] = {{4, 4, 3}, {16, 16, 7}, {48, 256, 7}, {256, 32, 0}};

typedef struct Leaf
{
	uint64 key;
	uint64 slot;
} Leaf;

typedef ArrayOf(Leaf) LeafArray;

static void
require_sound(const Cursor *cursor, bool is_sound)
{
	if (!is_sound)
		fail_damaged(cursor->origin, "it is not a 64-bit Roaring bitmap in Java's format");
}

/* Lists the byte that leads to each child of an inner node. */
static void
read_branches(Cursor *cursor, NodeType type, int count, uint8 branches[256])
{
	const uint8 *body = cursor_take(cursor, node_types[type].body_size).data;
	int flip = node_types[type].flip;
	uint64 children = 0;
	int found = 0;

	require_sound(cursor, count > 0 && count <= node_types[type].capacity);
	for (int i = 0; i < (type <= NODE_16 ? count : 256); i++)
	{
		if (type <= NODE_16)
		{
			require_sound(cursor, i == 0 || body[i ^ flip] > branches[i - 1]);
			branches[found++] = body[i ^ flip];
		}
		else if (type == NODE_48 && body[i ^ flip] != NO_CHILD)
		{
			int child = body[i ^ flip];

			require_sound(cursor, child < node_types[type].capacity && !(children >> child & 1));
			children |= UINT64CONST(1) << child;
			branches[found++] = i;
		}
		else if (type == NODE_256 && (body[i / 8] >> i % 8 & 1))
			branches[found++] = i;
	}
	require_sound(cursor, found == count);
}

/* The path has the first depth bytes of all keys below this node. */
static void
read_node(Cursor *cursor, uint8 path[KEY_SIZE], size_t depth, LeafArray *leaves)
{
	NodeType type = cursor_byte(cursor);
	int count = cursor_le16(cursor);
	Bytes prefix = cursor_take(cursor, (int8) cursor_byte(cursor));
	uint8 branches[256];

	CHECK_FOR_INTERRUPTS();
	if (type == NODE_LEAF)
	{
		Bytes key = cursor_take(cursor, KEY_SIZE);
		Leaf leaf = {.slot = cursor_le64(cursor)};

		require_sound(cursor, memcmp(key.data, path, depth) == 0);
		for (int i = 0; i < KEY_SIZE; i++)
			leaf.key = leaf.key << 8 | key.data[i];
		array_push(*leaves, leaf);
		return;
	}
	require_sound(cursor, type < NODE_LEAF && depth + prefix.size < KEY_SIZE);
	memcpy(path + depth, prefix.data, prefix.size);
	depth += prefix.size;
	read_branches(cursor, type, count, branches);
	for (int i = 0; i < count; i++)
	{
		path[depth] = branches[i];
		read_node(cursor, path, depth + 1, leaves);
	}
}

static int
by_slot(const void *a, const void *b, void *unused)
{
	return THREE_WAY(((const Leaf *) a)->slot, ((const Leaf *) b)->slot);
}

static void
read_slots(Cursor *cursor, LeafArray leaves, ContainerArray *containers)
{
	uint32 slot_count;
	uint32 last_slot;
	int next = 0;

	array_sort(leaves, by_slot, NULL);
	require_sound(cursor, cursor_le32(cursor) == 1);
	cursor_byte(cursor);
	slot_count = cursor_le32(cursor);
	for (uint32 slot = 0; slot < slot_count; slot++)
	{
		uint8 mark = cursor_byte(cursor);
		Container container = {0};

		if (mark == 0)
			continue;
		container.kind = cursor_byte(cursor);
		container.member_count = cursor_le32(cursor);
		require_sound(cursor, mark == 1 && container.kind <= CONTAINER_LIST);
		container_read(&container, cursor);
		if (next < leaves.count && leaves.items[next].slot == slot)
		{
			container.key = leaves.items[next++].key;
			array_push(*containers, container);
		}
	}
	cursor_le64(cursor);
	require_sound(cursor, next == leaves.count && cursor_le32(cursor) == 0);

	/* Java puts its next container after this slot. */
	last_slot = cursor_le32(cursor);
	require_sound(cursor, last_slot >= array_last(leaves).slot && last_slot < slot_count);
}

static void
add_bitmap(void *state, Cursor *value, bool is_older)
{
	uint8 mark = cursor_byte(value);
	uint8 path[KEY_SIZE] = {0};
	LeafArray leaves = {0};

	if (mark == 0)
	{
		/* Java reads no further, and would take the start of many other formats for no members. */
		require_sound(value, !value->origin->is_input || cursor_remaining(value) == 0);
		return;
	}
	require_sound(value, mark == 1);
	cursor_le64(value);
	read_node(value, path, 0, &leaves);
	read_slots(value, leaves, state);
	pfree(leaves.items);
}

static inline uint8
key_byte(const Container *container, int depth)
{
	return container->key >> 8 * (KEY_SIZE - 1 - depth);
}

static void
write_header(StringInfo out, NodeType type, int count, const Container *first, int depth,
			 int prefix_size)
{
	append_byte(out, type);
	append_le16(out, count);
	append_byte(out, prefix_size);
	for (int i = 0; i < prefix_size; i++)
		append_byte(out, key_byte(first, depth + i));
}

/* Writes the tree of the containers from start up to end, whose keys share depth bytes. */
static void
write_node(StringInfo out, const Container *all, int start, int end, int depth)
{
	int children[257];
	uint8 body[256];
	NodeType type = NODE_4;
	int fork = depth;
	int count = 0;

	CHECK_FOR_INTERRUPTS();
	if (end - start == 1)
	{
		write_header(out, NODE_LEAF, 0, &all[start], depth, 0);
		for (int i = 0; i < KEY_SIZE; i++)
			append_byte(out, key_byte(&all[start], i));
		append_le64(out, start);
		return;
	}
	while (key_byte(&all[start], fork) == key_byte(&all[end - 1], fork))
		fork++;
	for (int i = start; i < end; i++)
		if (i == start || key_byte(&all[i], fork) != key_byte(&all[i - 1], fork))
			children[count++] = i;
	children[count] = end;
	while (node_types[type].capacity < count)
		type++;

	memset(body, type == NODE_48 ? NO_CHILD : 0, sizeof(body));
	for (int i = 0; i < count; i++)
	{
		uint8 branch = key_byte(&all[children[i]], fork);

		if (type <= NODE_16)
			body[i ^ node_types[type].flip] = branch;
		else if (type == NODE_48)
			body[branch ^ node_types[type].flip] = i;
		else
			body[branch / 8] |= 1 << branch % 8;
	}
	write_header(out, type, count, &all[start], depth, fork - depth);
	append_bytes(out, body, node_types[type].body_size);
	for (int i = 0; i < count; i++)
		write_node(out, all, children[i], children[i + 1], fork + 1);
}

static void
write_bitmap(void *state, StringInfo out)
{
	ContainerArray *containers = state;

	containers_unite(containers);
	append_byte(out, containers->count > 0);
	if (containers->count == 0)
		return;
	append_le64(out, containers->count);
	write_node(out, containers->items, 0, containers->count, 0);
	append_le32(out, 1);
	append_byte(out, UNTRIMMED_MARK);
	append_le32(out, containers->count);
	array_each(container, *containers)
	{
		append_byte(out, 1);
		append_byte(out, container.kind);
		append_le32(out, container.member_count);
		append_bytes(out, container.data.data, container.data.size);
	}
	append_le64(out, containers->count);
	append_le32(out, 0);
	append_le32(out, containers->count - 1);
}

const UnionMethods roaring64_union = {sizeof(ContainerArray), add_bitmap, write_bitmap};
