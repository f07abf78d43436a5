/// One of the limits that `ulimit` sets.
package enum ProcessLimit {
  case fileSize, addressSpace

  /// In bytes; nil if there is no limit.
  package var value: Int? {
    let resource = self == .fileSize ? RLIMIT_FSIZE : RLIMIT_AS
    var limit = rlimit()
    // Glibc declares the names of limits as an enum, and the others as plain numbers.
    #if canImport(Glibc)
      let status = getrlimit(.init(resource.rawValue), &limit)
    #else
      let status = getrlimit(resource, &limit)
    #endif
    return status == 0 && limit.rlim_cur < Int.max ? Int(limit.rlim_cur) : nil
  }
}
