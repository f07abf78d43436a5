import LarderJSON
import LarderPlatform

extension UUID {
  /// A new version 7 UUID, greater than every earlier one from this process.
  ///
  /// Rising ids make inserts faster and files smaller than random ones do. They reveal when they
  /// were made, and one gives away its neighbours, so do not use them as secrets.
  public static func ordered() -> UUID {
    let now = UInt64(max(0, Date().timeIntervalSince1970 * 1000))
    let (milliseconds, sequence) = clock.withLock { clock in
      if now > clock.milliseconds {
        // The top bit stays clear, which leaves room to count up.
        clock = (now, UInt128(UInt64.random(in: 0 ... .max)) << 9)
      } else {
        clock.sequence += 1
      }
      return clock
    }
    return DocumentKey(
      high: milliseconds << 16 | UInt64(sequence >> 62), low: UInt64(truncatingIfNeeded: sequence),
      version: 7
    ).uuid
  }

  private static let clock: Locked<(milliseconds: UInt64, sequence: UInt128)> = Locked((0, 0))
}
