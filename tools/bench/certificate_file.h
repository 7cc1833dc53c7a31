#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "base/random_id.h"
#include "net/certificate.h"

namespace bench {

/// A fresh certificate and its key, in one temporary file.
class CertificateFile {
 public:
  explicit CertificateFile(const std::string& host) {
    const mayfly::detail::Certificate made = mayfly::detail::make_certificate({&host, 1}, 1).value();
    std::ofstream(path_) << made.pem << made.key_pem;
  }
  CertificateFile(const CertificateFile&) = delete;
  CertificateFile& operator=(const CertificateFile&) = delete;
  ~CertificateFile() { std::filesystem::remove(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / ("bench-" + mayfly::detail::random_id() + ".pem");
};

}  // namespace bench
