// The benchmark's Swift documents as C++ structs. `fields` visits members until one returns true.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#define FIELDS(list) \
  template <class Visit> bool fields(Visit &&visit) { return list; }
#define F(name) visit(#name, name)

using std::optional, std::string, std::vector;
template <class Value> using Map = std::unordered_map<string, Value>;

struct UUID {
  std::array<uint8_t, 16> bytes;
};

struct Date {
  int64_t secondsSince1970;
};

struct Address {
  string street, city, zip;
  FIELDS(F(street) || F(city) || F(zip))
};

struct Person {
  UUID id;
  string name, email;
  int64_t age;
  double score;
  bool isActive;
  Date created;
  vector<string> tags;
  Address address;
  FIELDS(F(id) || F(name) || F(email) || F(age) || F(score) || F(isActive) || F(created) ||
         F(tags) || F(address))
};

struct Product {
  string sku, title;
  double price;
  FIELDS(F(sku) || F(title) || F(price))
};

struct Line {
  Product product;
  int64_t quantity;
  optional<string> note;
  FIELDS(F(product) || F(quantity) || F(note))
};

struct Order {
  UUID id;
  string status;
  Person customer;
  vector<Line> lines;
  FIELDS(F(id) || F(status) || F(customer) || F(lines))
};

struct Series {
  string name;
  vector<double> values;
  FIELDS(F(name) || F(values))
};

struct Properties {
  string name;
  FIELDS(F(name))
};

struct Geometry {
  string type;
  vector<vector<vector<double>>> coordinates;
  FIELDS(F(type) || F(coordinates))
};

struct Feature {
  string type;
  Properties properties;
  Geometry geometry;
  FIELDS(F(type) || F(properties) || F(geometry))
};

struct Canada {
  string type;
  vector<Feature> features;
  FIELDS(F(type) || F(features))
};

struct Event {
  optional<string> description, logo, subjectCode, subtitle;
  int64_t id;
  string name;
  vector<int64_t> subTopicIds, topicIds;
  FIELDS(F(description) || F(id) || F(logo) || F(name) || F(subTopicIds) || F(subjectCode) ||
         F(subtitle) || F(topicIds))
};

struct Price {
  int64_t amount, audienceSubCategoryId, seatCategoryId;
  FIELDS(F(amount) || F(audienceSubCategoryId) || F(seatCategoryId))
};

struct Area {
  int64_t areaId;
  vector<int64_t> blockIds;
  FIELDS(F(areaId) || F(blockIds))
};

struct SeatCategory {
  vector<Area> areas;
  int64_t seatCategoryId;
  FIELDS(F(areas) || F(seatCategoryId))
};

struct Performance {
  int64_t eventId, id, start;
  optional<string> logo, name, seatMapImage;
  vector<Price> prices;
  vector<SeatCategory> seatCategories;
  string venueCode;
  FIELDS(F(eventId) || F(id) || F(logo) || F(name) || F(prices) || F(seatCategories) ||
         F(seatMapImage) || F(start) || F(venueCode))
};

struct Catalog {
  Map<string> areaNames, audienceSubCategoryNames, blockNames, seatCategoryNames, subTopicNames,
      subjectNames, topicNames, venueNames;
  Map<Event> events;
  vector<Performance> performances;
  Map<vector<int64_t>> topicSubTopics;
  FIELDS(F(areaNames) || F(audienceSubCategoryNames) || F(blockNames) || F(events) ||
         F(performances) || F(seatCategoryNames) || F(subTopicNames) || F(subjectNames) ||
         F(topicNames) || F(topicSubTopics) || F(venueNames))
};

#undef F
#undef FIELDS
