#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef ATOLL_ABI
#define ATOLL_ABI 1

#define ATOLL_EXPORT(name) __attribute__((export_name(name)))
#define ATOLL_IMPORT(name) __attribute__((import_module("atoll"), import_name(name)))
#define ATOLL_AT(type, field, offset) _Static_assert(offsetof(type, field) == offset, #type "." #field " lies elsewhere in Go")
#define ATOLL_SIZE(type, size) _Static_assert(sizeof(type) == size, #type " has another size in Go")

// A handle. What a spawn returns is one only as the target of an effect, in the
// same call of the kernel.
typedef uint64_t atoll_entity;

ATOLL_IMPORT("effect") atoll_entity atoll_effect(uint32_t port, atoll_entity target, const void *value);
ATOLL_IMPORT("find") int32_t atoll_find(uint32_t port, atoll_entity entity);

enum { ATOLL_OK, ATOLL_INFO, ATOLL_WARN, ATOLL_ERROR };
ATOLL_IMPORT("log") void atoll_log(uint32_t level, const char *text, uint32_t length);
ATOLL_IMPORT("panic") _Noreturn void atoll_panic(const char *text, uint32_t length);
ATOLL_IMPORT("time") double atoll_time(void);

// The host reads the version of the ABI from this name, and never calls it.
ATOLL_EXPORT("atoll_abi_1") __attribute__((weak)) void atoll_abi_1(void) {}

// The host keeps frames and columns in one block, and asks for a larger one when
// it needs to. The block grows in place unless something else has grown the memory.
ATOLL_EXPORT("atoll_reserve") __attribute__((weak)) void *atoll_reserve(uint32_t size) {
	static size_t first, end; // in pages
	size_t pages = size / 65536 + (size % 65536 != 0), top = __builtin_wasm_memory_size(0);
	if (end != top) first = end = top;
	if (first + pages > end) {
		if (__builtin_wasm_memory_grow(0, first + pages - end) == (size_t)-1) return NULL;
		end = first + pages;
	}
	return (void *)(first * 65536);
}

#endif
