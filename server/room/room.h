#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <string>

#include "inspectors.h"
#include "sessions/acceptor.h"
#include "tick_driver.h"
#include "tick_processor.h"
#include "world/frame_hooks.h"

namespace mayfly::detail {

/// One world's server side: its scene, its clients' sessions and its tick. It has no sockets. Its owner gives it links,
/// moves their bytes, and steps its scene.
class Room final : private FrameHooks {
 public:
  /// Callbacks to the room's owner. Any of them may be null.
  struct Io {
    /// Does the I/O that is ready. The room calls it just before reading its links.
    std::function<void()> poll{};
    /// Called by open() once the token keys are read. An error keeps the room closed.
    std::function<Result<>()> on_open{};
    /// Called when the room closes. The owner must pass it no more links until open().
    std::function<void()> on_close{};
    /// For a Monitor.
    std::function<Traffic()> traffic{};
    /// For rooms that share Limits::max_buffered_bytes: takes this room's buffered bytes, and returns its limit.
    std::function<std::size_t(std::size_t)> share_buffers{};
  };

  /// `clock` times the links, and must outlive the room. Throws UsageError for an option that is out of range.
  Room(const Schema& schema, ServerOptions options, const Clock& clock, Io io);
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() override = default;

  /// Reads the token keys and starts any capture.
  Result<> open();
  [[nodiscard]] bool is_open() const { return acceptor_.is_open(); }
  void accept(const IncomingLink& link) { acceptor_.accept(link); }
  /// Disconnects every client: at once, or at the end of the current frame.
  void close();
  /// For a room whose game code has thrown: disconnects every client at once, and commits nothing more.
  void abort(const Disconnected& why);
  [[nodiscard]] bool is_closing() const { return is_closing_; }
  /// Tears the systems down, sends what they did, and commits the store. Call it before destroying the room, while the
  /// systems can still use its owner.
  void shut_down();

  // For an owner that waits between frames.
  /// Cheap enough to call whenever bytes have arrived.
  void advance_handshakes();
  /// Sends heartbeats and detects dead links. It takes time in proportion to the number of clients.
  void keep_alive() override;

  [[nodiscard]] const ServerOptions& options() const { return options_; }
  [[nodiscard]] spdlog::logger& logger() const { return *logger_; }
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] Acceptor& acceptor() { return acceptor_; }
  [[nodiscard]] TickProcessor& processor() { return processor_; }

  // The argument must outlive the room.
  void set_monitor(Monitor& monitor);
  /// Call it before the first tick.
  void set_driver(TickDriver& driver);

 private:
  void receive(Frame& frame) override;
  void send() override;
  void note_throw() override { has_thrown_ = true; }
  [[nodiscard]] FramePacer* pacer() override;

  /// For work that calls the game's authenticator or validators, which may call close().
  template <class Work>
  void defer_closing(Work work);
  void serve_links();
  void end_tick();
  void finish_closing();
  void disconnect_clients();

  ServerOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::shared_ptr<const SchemaModel> model_;
  const Clock& clock_;
  Io io_;
  std::string session_id_;

  Scene scene_;
  Acceptor acceptor_;
  TickProcessor processor_;
  Inspectors inspectors_;

  TickDriver* driver_ = nullptr;
  Monitor* monitor_ = nullptr;
  Subscription system_timer_;
  std::chrono::steady_clock::time_point tick_started_;
  std::size_t buffered_bytes_ = 0;
  bool is_closing_ = false;
  bool defers_closing_ = false;
  bool has_thrown_ = false;
  int earlier_exceptions_ = std::uncaught_exceptions();
};

}  // namespace mayfly::detail
