import LarderLMDB

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

extension String {
  /// The directory that holds this path.
  var parentPath: String {
    guard let name = split(separator: "/").last else { return self }
    return name.startIndex == startIndex ? "." : String(self[..<name.startIndex])
  }
}

/// The names of the files inside a store's directory.
var storeFileNames: [String] { Environment.fileNames }

/// An unused name in the same directory as `path`, from which a rename to `path` is atomic.
func siblingPath(of path: String) -> String {
  path.parentPath + "/.larder-" + String(UInt64.random(in: 0 ... .max), radix: 36)
}

func renameDurably(_ draft: String, to path: String) throws {
  _ = try retrying(path) { Int(rename(draft, path)) }
  try syncDirectory(path.parentPath)
}

func syncDirectory(_ path: String) throws {
  let directory = open(path, O_RDONLY | O_CLOEXEC)
  guard directory != -1 else { return }
  defer { close(directory) }
  _ = try retrying(path) { Int(fsync(directory)) }
}

/// Opening and closing a store's lock file drops the process's locks, and replacing a file loses data.
func refuseFile(_ path: String, ofStore store: String) throws {
  var (given, own) = (stat(), stat())
  guard stat(path, &given) == 0 else { return }
  for name in storeFileNames where stat(store + "/" + name, &own) == 0 {
    guard given.st_dev != own.st_dev || given.st_ino != own.st_ino else {
      throw StoreError(.misuse, "\(path) is one of the store's own files")
    }
  }
}
