#include "conformance/adapters/scripted_network.h"

#include <utility>

namespace mayfly::conformance {

class ScriptedNetwork::Link final : public detail::Link {
 public:
  Link(std::ostream& out, std::size_t number) : out_(out), number_(number) {}

  void flush() override {
    if (!established) return;
    if (!output.empty() && !end) out_ << "sent " << number_ << ' ' << to_word(output.view()) << '\n';
    output.consume(output.size());
  }
  void resume_reading() override {}
  void close() override {
    flush();
    abort();
  }
  void abort() override {
    if (end) return;
    end = "it was closed";
    out_ << "closed " << number_ << '\n';
  }

 private:
  std::ostream& out_;
  std::size_t number_;
};

class ScriptedNetwork::View final : public detail::Network {
 public:
  explicit View(ScriptedNetwork& owner) : owner_(owner), host_(owner.time_) {}

  [[nodiscard]] TimePoint now() const override { return host_.now(); }
  [[nodiscard]] bool has_virtual_time() const override { return true; }
  Result<Listener> listen(const detail::Url& url, OnAccept on_accept, const detail::Tls* tls) override {
    return host_.listen(url, std::move(on_accept), tls);
  }
  std::shared_ptr<detail::Link> connect(const detail::Url& url, const detail::Tls* /*tls*/) override {
    const std::size_t number = owner_.links_.size() + 1;
    owner_.out_ << "opened " << number << ' ' << url.port << '\n';
    owner_.links_.push_back(std::make_shared<Link>(owner_.out_, number));
    owner_.links_.back()->address = url.to_string();
    return owner_.links_.back();
  }
  void poll() override {}
  void poll_until(TimePoint deadline) override { host_.poll_until(deadline); }
  detail::Registration watch_signals(std::span<const int> /*numbers*/, std::function<void()> /*on_signal*/) override {
    return nullptr;
  }
  detail::Registration repeat(Duration period, std::function<void()> work) override {
    return host_.repeat(period, std::move(work));
  }

 private:
  ScriptedNetwork& owner_;
  detail::VirtualHost host_;
};

std::unique_ptr<detail::Network> ScriptedNetwork::make_network() { return std::make_unique<View>(*this); }

std::shared_ptr<const Clock> ScriptedNetwork::make_clock() { return std::make_shared<View>(*this); }

bool ScriptedNetwork::execute(const Words& words) {
  const std::string& verb = words.at(0);
  if (verb == "wait") {
    time_.advance_to(time_.now() + std::chrono::milliseconds{std::stoi(words.at(1))});
    return true;
  }
  if (verb != "accept" && verb != "cut" && verb != "receive") return false;
  detail::Link& link = *links_.at(std::stoul(words.at(1)) - 1);
  if (link.end) return true;
  link.last_received_at = time_.now();
  if (verb == "cut") link.end = "the other end closed it";
  if (verb == "receive") link.input.append(from_word(words.at(2)));
  if (verb == "accept") link.established = true;
  link.flush();
  return true;
}

}  // namespace mayfly::conformance
