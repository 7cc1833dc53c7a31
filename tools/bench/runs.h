#pragma once

#include <chrono>
#include <string>

#include "workload.h"

// Each prints one line of JSON, and returns whether the state was right at the end.
namespace bench {

/// A workload in real time, with the clients in a second process.
bool run_replication(const Scenario& scenario);
/// The work of peers/entt/entt_churn.cpp, as a client gets it.
bool run_churn();
/// Whether a frame of the turnover costs more, or the process is larger, after many of them.
bool run_decay(int frames);
/// Plays the arena between two network namespaces, and samples the age of its NPCs' positions in every client frame.
bool run_age(std::chrono::seconds length);
/// Seeks in a one-minute and a one-hour capture, which are made in `folder` and removed again unless they are kept.
bool run_seek(const std::string& folder, bool keeps_files);
/// Opens stores of three sizes, which are made in `folder` and removed again, and runs a first tick.
bool run_start_up(const std::string& folder, int most_entities);
/// What a frame of motion and collision costs for each body, at three sizes.
bool run_collision();
/// A workload in one process on virtual time, for callgrind to count the instructions of.
bool run_counted(const Scenario& scenario);

}  // namespace bench
