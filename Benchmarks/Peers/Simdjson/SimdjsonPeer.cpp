// Turns off simdjson's development checks, which SwiftPM's release builds would leave on.
#define NDEBUG
#include "SimdjsonPeer.h"

#include "Echoing.hpp"
#include "Reading.hpp"

struct SimdjsonPeer {
  SimdjsonShape shape;
  simdjson::ondemand::parser parser;
  vector<simdjson::padded_string> documents;
  Echo echo;

  explicit SimdjsonPeer(SimdjsonShape shape) : shape(shape) {}

  template <class T> void decode(size_t position, bool echoes) {
    T result{};
    simdjson::ondemand::document document = parser.iterate(documents[position]);
    read(document.get_value().value(), result);
    if (echoes) echo.write(result);
  }

  bool decode(size_t position, bool echoes) try {
    switch (shape) {
      case ShapePerson: decode<Person>(position, echoes); break;
      case ShapeOrder: decode<Order>(position, echoes); break;
      case ShapeSeries: decode<Series>(position, echoes); break;
      case ShapeCanada: decode<Canada>(position, echoes); break;
      case ShapeCatalog: decode<Catalog>(position, echoes); break;
    }
    return true;
  } catch (const std::exception &) {
    return false;
  }
};

SimdjsonPeer *simdjson_peer_make(SimdjsonShape shape) { return new SimdjsonPeer(shape); }

void simdjson_peer_free(SimdjsonPeer *peer) { delete peer; }

void simdjson_peer_add(SimdjsonPeer *peer, const void *bytes, size_t count) {
  peer->documents.emplace_back(static_cast<const char *>(bytes), count);
}

bool simdjson_peer_decode(SimdjsonPeer *peer, size_t position) {
  return peer->decode(position, false);
}

const char *simdjson_peer_echo(SimdjsonPeer *peer, size_t position) {
  peer->echo.text.clear();
  return peer->decode(position, true) ? peer->echo.text.c_str() : nullptr;
}
