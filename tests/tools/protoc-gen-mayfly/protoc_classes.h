#pragma once

#include <string>

// The half of a game that uses protoc's classes. It cannot include twice.mayfly.h, whose structs have the same names.
namespace mayfly::test {

/// Reads a twice.Ship, adds " II" to its name, doubles its velocity and launches it a second later.
std::string refit_with_protoc_classes(const std::string& ship);

/// As Protobuf's own reflection reads it from the option.
unsigned ship_id_from_protoc_classes();

}  // namespace mayfly::test
