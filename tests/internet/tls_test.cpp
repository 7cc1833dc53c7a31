#include "net/tls.h"
#include "net/tls_link.h"
#include "protocol/message_stream.h"
#include "support/keys.h"
#include "support/misuse.h"
#include "support/story.h"

namespace mayfly {
namespace {

class Tls : public ::testing::Test {
 protected:
  /// Why a client does not get into a server that has these keys; empty if it does.
  std::string objection(const Keys& servers, const TlsTrust& trust, const std::string& host = "127.0.0.1") {
    ServerOptions options = servers.with_tls({.logger = log.logger()});
    options.url = "tls://" + host + ":0";
    Rig rig(game::schema(), options);
    Client& client = rig.add_client({.trust = trust});
    Tape<Disconnected> ends(client);
    rig.tick(10);
    EXPECT_EQ(rig.server().world().query<Connection>().count() == 1, ends.seen.empty());
    return ends.seen.empty() ? "" : ends.seen[0].message;
  }

  Log log;
  Keys keys;
  TlsTrust authority{.authority_file = keys.tls.certificate_file};
};

TEST_F(Tls, ALargeWorldAndLargeWritesGetThrough) {
  Rig rig(game::schema(), keys.with_tls({.send_threads = 2}));
  World& world = rig.server().world();
  for (int index = 0; index < 300; ++index) world.spawn(Bag{.label = std::string(10'000, 'x')});
  const Entity own = world.spawn(Bag{});
  Client& ann = rig.join({.trust = authority});
  Client& bob = rig.join({.trust = {.fingerprint = keys.fingerprint}, .max_unread_bytes = 100});
  world.assign_authority<Bag>(own, rig.connection_of(ann));
  rig.tick(5);
  ann.world().write<Bag>(ann.world().entity_with(world.id_of(own))).label.assign(1'000'000, 'y');
  rig.run_for(2s);
  EXPECT_EQ(world.get<Bag>(own).label.size(), 1'000'000U);
  EXPECT_THAT(rig.differences(bob), IsEmpty());

  Tape<Disconnected> ends(bob);
  rig.server().close();
  rig.tick(2);
  EXPECT_EQ(ends.seen.at(0).reason, DisconnectReason::ServerShutDown);
}

TEST_F(Tls, AWrongCertificateIsRefusedWithTheCause) {
  const Keys other;
  const Keys elsewhere({"example.com", "10.0.0.1"});
  const Keys expired({"127.0.0.1"}, -1);
  const auto trusting = [](const Keys& issuer) { return TlsTrust{.authority_file = issuer.tls.certificate_file}; };
  EXPECT_EQ(objection(keys, authority), "");
  EXPECT_THAT(objection(keys, {}), HasSubstr("not trusted: self-signed"));
  EXPECT_THAT(objection(other, authority), HasSubstr("not trusted"));
  EXPECT_THAT(objection(other, {.fingerprint = keys.fingerprint}), HasSubstr("pinned fingerprint"));
  EXPECT_THAT(objection(elsewhere, trusting(elsewhere)), HasSubstr("IP address mismatch"));
  EXPECT_THAT(objection(elsewhere, trusting(elsewhere), "localhost"), HasSubstr("hostname mismatch"));
  EXPECT_THAT(objection(expired, trusting(expired)), HasSubstr("expired"));
  EXPECT_THAT(log.text(), HasSubstr("did not get in: TLS failed"));
  EXPECT_THAT(log.text(), ::testing::ContainsRegex("cert.pem expired on .* only clients that pin"));
  EXPECT_EQ(objection(expired, {.fingerprint = expired.fingerprint}), "");
}

TEST_F(Tls, EachCertificateOfSeveralWithOneNameIsTrusted) {
  const Keys second;
  const Keys expired({"127.0.0.1"}, -1);
  std::string pems;
  for (const Keys* each : std::array<const Keys*, 3>{&keys, &expired, &second})
    pems += test::ScratchFolder::read(each->tls.certificate_file);
  const TlsTrust all{.authority_file = keys.file("all.pem", pems)};
  EXPECT_EQ(objection(keys, all), "");
  EXPECT_EQ(objection(second, all), "");
  EXPECT_THAT(objection(expired, all), HasSubstr("expired"));
  EXPECT_THAT(objection(second, all, "localhost"), HasSubstr("hostname mismatch"));
  EXPECT_THAT(objection(Keys(), all), HasSubstr("not trusted"));
}

TEST_F(Tls, APinIsAllThatCountsAndMayBeWrittenAsOpensslDoes) {
  const Keys elsewhere({"example.com"});
  std::string pin;
  for (const char digit : elsewhere.fingerprint)
    pin += (pin.size() % 3 == 2 ? ":" : "") + std::string(1, static_cast<char>(std::toupper(digit)));
  EXPECT_EQ(objection(elsewhere, {.fingerprint = pin}), "");
  EXPECT_MISUSE(objection(keys, {.fingerprint = "abc"}), "64 hexadecimal digits");
}

TEST_F(Tls, BadFilesAreNamedAndOnesSavedOnWindowsWork) {
  const auto start = [](const TlsCredentials& tls) {
    const Rig rig(game::schema(), {.url = "tls://127.0.0.1:0", .tls = tls});
  };
  const auto from_windows = [this](const std::string& path, const std::string& name) {
    std::string text = "\xEF\xBB\xBF";
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) text += line + "\r\n";
    return keys.file(name, text + "\r\n");
  };
  EXPECT_MISUSE(start({}), "needs a certificate and its key");
  EXPECT_MISUSE(start({"absent.pem", keys.tls.key}), "absent.pem: No such file");
  EXPECT_MISUSE(start({keys.tls.certificate_file, keys.secret}), "holds no PEM private key");
  EXPECT_MISUSE(start({keys.tls.certificate_file, Keys().tls.key}), "is not the key of");
  const TlsCredentials saved{from_windows(keys.tls.certificate_file, "a"), {from_windows(keys.tls.key.file, "b")}};
  EXPECT_NO_THROW(start(saved));
  EXPECT_EQ(objection(keys, {.authority_file = saved.certificate_file}), "");
}

TEST_F(Tls, TheWrongSchemeEndsAtOnce) {
  for (const bool is_server_secure : {true, false}) {
    const ServerOptions plain{.url = "tcp://127.0.0.1:0", .logger = log.logger()};
    Rig rig(game::schema(), is_server_secure ? keys.with_tls(plain) : plain);
    Client& client = rig.add_client({.trust = authority});
    client.disconnect();
    rig.tick();
    Tape<Disconnected> ends(client);
    ASSERT_TRUE(client.connect((is_server_secure ? "tcp" : "tls") + rig.server().url().substr(3)));
    rig.tick(5);
    EXPECT_THAT(ends.seen.at(0).message, HasSubstr("TLS"));
  }
}

class TlsStranger : public Tls {
 protected:
  void tick(int count) {
    for (; count > 0; --count) {
      link->flush();
      rig.tick();
      machine->poll();
      while (link->decode() != 0) {
      }
    }
  }
  SSL* session() { return static_cast<detail::TlsLink&>(*link).session(); }

  Rig rig{game::schema(), keys.with_tls({.logger = log.logger()})};
  std::unique_ptr<detail::Network> machine = detail::add_machine(rig);
  std::shared_ptr<detail::Link> socket = machine->connect(*detail::Url::parse(rig.server().url()));
  std::shared_ptr<detail::Link> link;
};

TEST_F(TlsStranger, OnlyVersion13IsSpoken) {
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX_set_max_proto_version(context.get(), TLS1_2_VERSION);
  link = std::make_shared<detail::TlsLink>(context, socket);
  SSL_set_connect_state(session());
  tick(4);
  EXPECT_THAT(link->end.value(), HasSubstr("protocol version"));
}

TEST_F(TlsStranger, ARecordThatWasTamperedWithEndsTheLink) {
  link = detail::Tls::for_client(authority)->connect(socket, "127.0.0.1");
  tick(4);
  ASSERT_TRUE(link->established);
  socket->output.append(std::string("\x17\x03\x03\x00\x20", 5) + std::string(32, 'x'));
  tick(2);
  EXPECT_THAT(link->end.value(), HasSubstr("bad record mac"));
}

TEST_F(TlsStranger, AHundredKeyUpdatesAreFollowedAndNoMore) {
  link = detail::Tls::for_client(authority)->connect(socket, "127.0.0.1");
  tick(4);
  link->output.append("MFLY");
  for (int count = 1; count <= 101; ++count) {
    ASSERT_FALSE(link->end);
    SSL_key_update(session(), SSL_KEY_UPDATE_NOT_REQUESTED);
    link->output.append(std::string("\x01\x00", 2));
    tick(1);
  }
  EXPECT_TRUE(link->end);
}

}  // namespace
}  // namespace mayfly
