#pragma once

#include "client/client_access.h"
#include "net/network.h"
#include "protocol/framing.h"
#include "wire/conversation.h"
#include "wire/script.h"

// A real server and a real client that play the script, each alone, with the other end of its link in the test's hands.
namespace mayfly {

struct Casting {
  std::string name;
  std::string url;

  [[nodiscard]] bool is_worker() const { return name == "worker"; }
};

inline std::ostream& operator<<(std::ostream& out, const Casting& casting) { return out << casting.name; }

class End {
 public:
  void hear(const Utterance& said) {
    if (said.lane == "datagram") {
      link_->datagram_output.push(said.bytes);
    } else {
      link_->output.append(said.bytes);
    }
    link_->flush();
  }

  std::vector<std::string> notes;

 protected:
  Conversation take_words(int step, const std::string& speaker, detail::Network& machine) {
    machine.poll();
    Conversation words;
    while (link_ && !link_->input.empty()) {
      const std::string_view input = link_->input.view();
      const auto header = detail::MessageHeader::read(input);
      const std::size_t size = input.starts_with("MFLY") ? 4 : header.size + header.body_size;
      words.push_back({step, speaker, "stream", std::string(input.substr(0, size))});
      link_->input.consume(size);
    }
    while (link_ && !link_->datagram_input.empty()) {
      words.push_back({step, speaker, "datagram", std::string(link_->datagram_input.pop())});
    }
    return words;
  }

  std::shared_ptr<detail::Link> link_;
};

class ServerEnd : public End {
 public:
  explicit ServerEnd(const Casting& casting)
      : rig_(game::schema(), {.url = casting.url, .authenticate = grant_what_is_asked}) {
    Server& server = rig_.server();
    server.validate<Health>([](const auto& write) { return write.after.current <= write.after.maximum; });
    server.scene().add_system<script::Observer>(notes);
    answer_with_double<Ping>(server).detach();
    server.scene().on<UpdateFrame>([this, &server](const Frame&) { script::play_server(step_, server); }).detach();
  }
  ~ServerEnd() { link_.reset(); }

  void hear(const Utterance& said) {
    if (said.bytes == "MFLY") link_ = machine_->connect(*detail::Url::parse(rig_.server().url()));
    End::hear(said);
  }

  Conversation play(int step) {
    step_ = step;
    rig_.tick();
    return take_words(step, "server", *machine_);
  }

  void cut() { link_.reset(); }

 private:
  Rig rig_;
  std::unique_ptr<detail::Network> machine_ = detail::add_machine(rig_);
  int step_ = 0;
};

class ClientEnd : public End {
 public:
  explicit ClientEnd(const Casting& casting)
      : listener_(
            machine_->listen(*detail::Url::parse(casting.url), [this](auto link) { link_ = std::move(link); }).value()),
        client_(detail::ClientAccess::make(game::schema(),
                                           {.url = casting.url,
                                            .join_payload = "ann red " + casting.name,
                                            .loop = {.clock = clock_},
                                            .logger = Log::silent()},
                                           detail::add_machine(rig_))) {
    client_.scene().add_system<script::Observer>(notes);
    answer_with_double<Heal>(client_).detach();
    const auto play = [this, casting](const Frame&) { script::play_client(step_, client_, casting.is_worker()); };
    client_.scene().on<UpdateFrame>(play).detach();
    EXPECT_TRUE(client_.connect());
  }
  ~ClientEnd() { link_.reset(); }

  Conversation play(int step) {
    step_ = step;
    rig_.advance(20ms);
    clock_->advance(20ms);
    client_.step();
    return take_words(step, "client", *machine_);
  }

  void cut() { link_.reset(); }

 private:
  /// Only for its network.
  Rig rig_{game::schema(), {.url = "tcp://127.0.0.1:1"}};
  std::unique_ptr<detail::Network> machine_ = detail::add_machine(rig_);
  detail::Network::Listener listener_;
  std::shared_ptr<ManualClock> clock_ = std::make_shared<ManualClock>();
  Client client_;
  int step_ = 0;
};

}  // namespace mayfly
