import LarderPlatform

// A closed pipe and a file size limit become errors that the tool reports, and not sudden death.
signal(SIGPIPE, SIG_IGN)
signal(SIGXFSZ, SIG_IGN)
// Swift mends an argument that is not UTF-8, and it would then name another file.
for (position, word) in CommandLine.arguments.enumerated().dropFirst()
where CommandLine.unsafeArgv[position].map({ strcmp($0, word) }) != 0 {
  Console.report(
    "larder: \(word.quoted) is not valid UTF-8; rename the file, or redirect it with < or >")
  exit(2)
}
exit(Tool.run(Array(CommandLine.arguments.dropFirst())))
