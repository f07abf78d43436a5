// Writes a decoded struct back as JSON, so that it can be checked. It is never timed.
#pragma once
#include <cstdio>
#include <ctime>

#include "Documents.hpp"

struct Echo {
  string text;

  void write(bool &value) { text += value ? "true" : "false"; }
  void write(int64_t &value) { text += std::to_string(value); }
  void write(double &value) { print("%.17g", value); }

  void write(string &value) {
    text += '"';
    for (unsigned char byte : value) {
      print(byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    text += '"';
  }

  void write(UUID &value) {
    text += '"';
    for (int i = 0; i < 16; i++) {
      print(i >= 4 && i <= 10 && i % 2 == 0 ? "-%02X" : "%02X", value.bytes[i]);
    }
    text += '"';
  }

  void write(Date &value) {
    char buffer[32];
    time_t seconds = value.secondsSince1970;
    text.append(buffer, strftime(buffer, sizeof buffer, "\"%FT%TZ\"", gmtime(&seconds)));
  }

  template <class T> void write(optional<T> &value) {
    if (value) return write(*value);
    text += "null";
  }

  template <class T> void write(vector<T> &values) {
    text += '[';
    for (T &value : values) {
      write(value);
      text += ',';
    }
    close(']');
  }

  template <class T> void write(Map<T> &members) {
    text += '{';
    for (auto &[name, value] : members) writeMember(name, value);
    close('}');
  }

  template <class T> void write(T &object) {
    text += '{';
    object.fields([&](const char *name, auto &value) { return writeMember(name, value), false; });
    close('}');
  }

 private:
  template <class T> void writeMember(string name, T &value) {
    write(name);
    text += ':';
    write(value);
    text += ',';
  }

  template <class T> void print(const char *format, T value) {
    char buffer[32];
    text.append(buffer, snprintf(buffer, sizeof buffer, format, value));
  }

  void close(char bracket) {
    if (text.back() == ',') text.pop_back();
    text += bracket;
  }
};
