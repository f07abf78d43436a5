// Errors, load options and the JSON coders are part of this library's interface, and the
// expansions of `@Model` on a class need Observation.
@_exported import LarderEngine
@_exported import LarderJSON
@_exported import Observation
