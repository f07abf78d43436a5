import LarderPlatform

/// Makes a file that has no name, and so goes when its descriptor is closed, even by a kill.
package func openScratchFile(in directory: String = FileManager.default.temporaryDirectory.path)
  throws -> Int32
{
  let path = siblingPath(of: directory + "/scratch")
  let descriptor = try openNewFile(at: path, called: "a file in \(directory)")
  unlink(path)
  return descriptor
}

/// Makes a file to read and write, and fails if there is one. An error gives it this `name`.
package func openNewFile(at path: String, called name: String, mode: mode_t = 0o600) throws -> Int32
{
  Int32(try retrying(name) { Int(open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)) })
}
