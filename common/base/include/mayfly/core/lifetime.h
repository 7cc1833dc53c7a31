#pragma once

namespace mayfly {

/// A type that declares `using lifetime = mayfly::Temporary;` is removed from every entity at the end of each frame.
struct Temporary {};

namespace detail {

/// The lifetime of the temporary components that only Mayfly attaches.
struct Reactive : Temporary {};

}  // namespace detail
}  // namespace mayfly
