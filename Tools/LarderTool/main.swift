#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

// A closed pipe and a file size limit become errors that the tool reports, and not sudden death.
signal(SIGPIPE, SIG_IGN)
signal(SIGXFSZ, SIG_IGN)
exit(Tool.run(Array(CommandLine.arguments.dropFirst())))
