import LarderPlatform

/// Makes a file that has no name, and so goes when its descriptor is closed, even by a kill.
package func openScratchFile(in directory: String = FileManager.default.temporaryDirectory.path)
  throws -> Int32
{
  let path = siblingPath(of: directory + "/scratch")
  let flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC
  let number = try retrying("a file in \(directory)") { Int(open(path, flags, 0o600)) }
  unlink(path)
  return Int32(number)
}
