#pragma once
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The C++ struct that documents are decoded into.
typedef enum { ShapePerson, ShapeOrder, ShapeSeries, ShapeCanada, ShapeCatalog } SimdjsonShape;

/// A parser, and padded copies of the documents that it is to decode.
typedef struct SimdjsonPeer SimdjsonPeer;

SimdjsonPeer *_Nonnull simdjson_peer_make(SimdjsonShape shape);
void simdjson_peer_free(SimdjsonPeer *_Nonnull peer);
void simdjson_peer_add(SimdjsonPeer *_Nonnull peer, const void *_Nullable bytes, size_t count);

/// Decodes a document into a new struct and drops that. Returns false if it does not fit.
bool simdjson_peer_decode(SimdjsonPeer *_Nonnull peer, size_t position);

/// The same, but returns the struct as JSON, for checking. The text lasts until the next call.
const char *_Nullable simdjson_peer_echo(SimdjsonPeer *_Nonnull peer, size_t position);

#ifdef __cplusplus
}
#endif
