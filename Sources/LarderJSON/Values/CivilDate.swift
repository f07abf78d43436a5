/// A day in the proleptic Gregorian calendar, which RFC 3339 uses for every year.
struct CivilDate {
  let year: Int
  let month: Int
  let day: Int

  // Counting years from March puts the leap day last, and starting 400 years before year 0
  // keeps every quotient positive.
  private static var daysFromOriginTo2001: Int { 730_791 + 146_097 }

  @inline(__always)
  init?(year: Int, month: Int, day: Int) {
    guard month >= 1 && month <= 12 && day >= 1 else { return nil }
    if day > 28 {
      let isLeap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
      let length = month == 2 ? (isLeap ? 29 : 28) : 30 + (month + month / 8) % 2
      guard day <= length else { return nil }
    }
    self.year = year
    self.month = month
    self.day = day
  }

  @inline(__always)
  init(daysSince2001: Int) {
    let quarterDays = 4 &* UInt(daysSince2001 &+ Self.daysFromOriginTo2001) &+ 3
    let century = quarterDays / 146_097
    let inCentury = quarterDays % 146_097 | 3
    let dayOfYear = inCentury % 1461 / 4
    let monthFromMarch = (5 &* dayOfYear &+ 2) / 153
    day = Int(dayOfYear &- (153 &* monthFromMarch &+ 2) / 5) &+ 1
    month = Int(monthFromMarch < 10 ? monthFromMarch &+ 3 : monthFromMarch &- 9)
    year = Int(100 &* century &+ inCentury / 1461) &- (month <= 2 ? 399 : 400)
  }

  @inline(__always) var daysSince2001: Int {
    let years = UInt(year &+ (month <= 2 ? 399 : 400))
    let monthFromMarch = UInt(month <= 2 ? month &+ 9 : month &- 3)
    let leapDays = years / 4 &- years / 100 &+ years / 400
    let days = years &* 365 &+ leapDays &+ (153 &* monthFromMarch &+ 2) / 5
    return Int(days) &+ day &- 1 &- Self.daysFromOriginTo2001
  }
}
