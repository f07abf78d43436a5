import Larder

// An author with an unmarked array of books, read from nested JSON that has no ids.

extension HandWritten {
  @Model class Author {
    var name: String
    var books: [Book]

    enum CodingKeys: CodingKey { case name, books }

    required init(from decoder: any Decoder) throws {
      let container = try decoder.container(keyedBy: CodingKeys.self)
      name = try container.decode(String.self, forKey: .name)
      books = try container.decode([Book].self, forKey: .books)
    }

    func encode(to encoder: any Encoder) throws {
      var container = encoder.container(keyedBy: CodingKeys.self)
      try container.encode(name, forKey: .name)
      try container.encode(books, forKey: .books)
    }
  }

  @Model class Book {
    var title: String

    enum CodingKeys: CodingKey { case title }

    required init(from decoder: any Decoder) throws {
      title = try decoder.container(keyedBy: CodingKeys.self).decode(String.self, forKey: .title)
    }
  }
}

extension HandWritten.Book {
  func encode(to encoder: any Encoder) throws {
    var container = encoder.container(keyedBy: CodingKeys.self)
    try container.encode(title, forKey: .title)
  }
}

extension Generated {
  @Model class Author {
    var name: String
    var books: [Book]
  }

  @Model class Book {
    var title: String
  }
}
