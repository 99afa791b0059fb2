#pragma once

#include <map>
#include <weir/detail/wire.hpp>

#include "rows/row_reader.hpp"

namespace weir::zerobus {

/// What a persistent stream was created with, by the id that its client knows.
struct NamedStream {
  PersistentId id;
  CreateRequest created_with;
};
using StreamNames = std::map<std::string, NamedStream>;

/// One call of EphemeralStream or PersistentStream. It keeps the names and the schema, which the server does not know.
class IngestCall {
 public:
  IngestCall(detail::WireHost& host, StreamNames& names, ActorId program, CallId id, Method method)
      : host_(&host), names_(&names), program_(program), id_(id), method_(method), next_new_{{program, 0, id}} {}

  [[nodiscard]] CallId id() const { return id_; }

  /// Throws Refusal.
  void on_message(std::string_view bytes);
  /// Tells the gateway of the requests that have been held back to go as one input.
  void flush();
  /// False if there is no stream yet, so that the server will not answer.
  bool half_close();
  void end(Status status);

  std::string encode(const Response& response);

 private:
  void on(const CreateRequest& create);
  void on(const ResumeRequest& resume);
  void on(IngestRequest& ingest);
  void open(const CreateRequest& stream, Opening opening, PersistentId resumed);
  void hold(Requests requests);

  detail::WireHost* host_;
  StreamNames* names_;
  ActorId program_;
  CallId id_;
  Method method_;
  Records next_new_;
  CreateRequest stream_;
  RowReader read_row_;  ///< Empty until the stream is opened.
  std::optional<Requests> held_;
};

}  // namespace weir::zerobus
