#include "nats_connection.h"

#include <nats/nats.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "base/printable.h"
#include "net/address.h"
#include "net/keys.h"
#include "net/nats_url.h"

namespace mayfly::detail {
namespace {

class NatsConnection final : public MessageBus {
 public:
  explicit NatsConnection(std::function<void(std::string)> on_message) : on_message_(std::move(on_message)) {}
  NatsConnection(const NatsConnection&) = delete;
  NatsConnection& operator=(const NatsConnection&) = delete;

  ~NatsConnection() override {
    sender_ = {};
    if (is_connected()) natsConnection_FlushTimeout(connection_, 500);
    natsConnection_Close(connection_);
    // The library's threads use this object until then.
    for (const std::unique_ptr<Subscription>& subscription : subscriptions_) {
      subscription->completed.get_future().wait();
      natsSubscription_Destroy(subscription->handle);
    }
    if (has_connected_) closed_.get_future().wait();
    natsConnection_Destroy(connection_);
  }

  natsStatus connect(natsOptions* options) {
    natsOptions_SetDisconnectedCB(
        options, [](natsConnection*, void* self) { static_cast<NatsConnection*>(self)->is_connected_ = false; }, this);
    natsOptions_SetReconnectedCB(
        options, [](natsConnection*, void* self) { static_cast<NatsConnection*>(self)->is_connected_ = true; }, this);
    natsOptions_SetClosedCB(
        options, [](natsConnection*, void* self) { static_cast<NatsConnection*>(self)->closed_.set_value(); }, this);
    is_connected_ = true;
    const natsStatus status = natsConnection_Connect(&connection_, options);
    has_connected_ = status == NATS_OK;
    has_connected_ ? void(sender_ = std::jthread([this](const std::stop_token& stop) { send(stop); }))
                   : void(is_connected_ = false);
    return status;
  }

  natsStatus subscribe(const std::string& subject) {
    const auto deliver = [](natsConnection* /*connection*/, natsSubscription* /*subscription*/, natsMsg* message,
                            void* self) {
      std::string bytes(natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message)));
      natsMsg_Destroy(message);
      static_cast<NatsConnection*>(self)->on_message_(std::move(bytes));
    };
    auto subscription = std::make_unique<Subscription>();
    natsStatus status = natsConnection_Subscribe(&subscription->handle, connection_, subject.c_str(), deliver, this);
    if (status != NATS_OK) return status;
    status = natsSubscription_SetOnCompleteCB(
        subscription->handle, [](void* completed) { static_cast<std::promise<void>*>(completed)->set_value(); },
        &subscription->completed);
    status == NATS_OK ? subscriptions_.push_back(std::move(subscription))
                      : natsSubscription_Destroy(subscription->handle);
    return status;
  }

  [[nodiscard]] bool is_connected() const override { return is_connected_; }

  // What was kept until the library has reconnected would be out of date by then.
  void publish(const std::string& subject, const std::string& bytes) override {
    const std::scoped_lock lock(mutex_);
    if (!is_connected() || outbox_.size() >= max_queued_messages) return;
    outbox_.emplace_back(subject, bytes);
    has_messages_.notify_one();
  }

 private:
  static constexpr std::size_t max_queued_messages = 10'000;

  // On a thread of its own, since every call waits while the library is trying to reconnect.
  void send(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_messages_.wait(lock, stop, [this] { return !outbox_.empty(); })) {
      const auto messages = std::exchange(outbox_, {});
      lock.unlock();
      for (const auto& [subject, bytes] : messages) {
        if (is_connected())
          natsConnection_Publish(connection_, subject.c_str(), bytes.data(), static_cast<int>(bytes.size()));
      }
      lock.lock();
    }
  }

  struct Subscription {
    natsSubscription* handle = nullptr;
    std::promise<void> completed;
  };

  std::function<void(std::string)> on_message_;
  natsConnection* connection_ = nullptr;
  std::vector<std::unique_ptr<Subscription>> subscriptions_;
  std::atomic<bool> is_connected_ = false;
  bool has_connected_ = false;
  std::promise<void> closed_;

  std::mutex mutex_;
  std::condition_variable_any has_messages_;
  std::vector<std::pair<std::string, std::string>> outbox_;
  std::jthread sender_;
};

using NatsOptions = std::unique_ptr<natsOptions, void (*)(natsOptions*)>;

/// Each setter fails only for an argument that is out of range, or a file that cannot be read.
Result<NatsOptions> make_options(const ClusterOptions& options, const std::vector<NatsUrl>& urls) {
  natsOptions* made = nullptr;
  natsOptions_Create(&made);
  NatsOptions result(made, natsOptions_Destroy);
  std::vector<std::string> texts;
  std::vector<const char*> servers;
  texts.reserve(urls.size());
  servers.reserve(urls.size());
  for (const NatsUrl& each : urls) servers.push_back(texts.emplace_back(each.url.to_string()).c_str());
  natsOptions_SetServers(made, servers.data(), static_cast<int>(servers.size()));
  natsOptions_SetName(made, "mayfly");
  natsOptions_SetMaxReconnect(made, -1);
  natsOptions_SetReconnectWait(made, 200);
  natsOptions_SetReconnectJitter(made, 100, 100);
  // A silent broker must be noticed before the other hosts seem to have died.
  natsOptions_SetPingInterval(made, 400);
  natsOptions_SetMaxPingsOut(made, 3);
  natsOptions_SetWriteDeadline(made, 1000);
  // Messages are published from a thread of ours, so the library's own would only add a wait.
  natsOptions_SetSendAsap(made, true);
  natsOptions_SetErrorHandler(made, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  natsOptions_SetSecure(made, urls.front().url.scheme == "tls");
  if (!options.authority_file.empty() &&
      natsOptions_LoadCATrustedCertificates(made, options.authority_file.c_str()) != NATS_OK)
    return Error{ErrorCode::FileFailed, "cannot read PEM certificates from " + printable(options.authority_file)};

  if ((options.password.file + options.password.variable).empty()) return result;
  const Result<std::string> password = read_key(options.password);
  if (!password) return password.error();
  const std::string& user = urls.front().user;
  user.empty() ? natsOptions_SetToken(made, password->c_str())
               : natsOptions_SetUserInfo(made, user.c_str(), password->c_str());
  return result;
}

}  // namespace

Result<std::unique_ptr<MessageBus>> connect_to_nats(const ClusterOptions& options, bool allow_insecure,
                                                    const std::vector<std::string>& subjects,
                                                    std::function<void(std::string)> on_message) {
  const Result<std::vector<NatsUrl>> parsed = parse_nats_urls(options.url);
  if (!parsed) return parsed.error();
  const std::vector<NatsUrl>& urls = *parsed;
  for (const auto& [url, user] : urls) {
    if (url.scheme == "tls") continue;
    if (!options.authority_file.empty())
      return Error{ErrorCode::InvalidArgument,
                   "there are certificates to trust, but " + url.to_string() + " is not tls://"};
    if (allow_insecure || is_loopback(url.host)) continue;
    return Error{ErrorCode::InvalidArgument,
                 url.to_string() +
                     " is not encrypted, so others could read tickets and codes: use tls://, "
                     "or on a network that you trust, set allow_insecure (--allow-insecure)"};
  }
  const Result<NatsOptions> settings = make_options(options, urls);
  if (!settings) return settings.error();
  auto connection = std::make_unique<NatsConnection>(std::move(on_message));
  natsStatus status = connection->connect(settings->get());
  for (const std::string& subject : subjects) status = status == NATS_OK ? connection->subscribe(subject) : status;
  if (status == NATS_OK) return std::unique_ptr<MessageBus>(std::move(connection));
  return Error{ErrorCode::Unavailable,
               "cannot join the cluster at " + urls.front().url.to_string() + ": " + natsStatus_GetText(status)};
}

}  // namespace mayfly::detail
