// Finding a position for each partition, and fetching from it.
#include "consumer.hpp"

namespace weir::kafka {

// Their answers would be about positions or partitions that the consumer no longer has.
void Consumer::abandon_fetches(Context& ctx) {
  lookups.close(ctx);
  for (Channel& fetcher : fetchers) {
    if (fetcher.busy) {
      fetcher.close(ctx);
    }
  }
}

void Consumer::abandon_fetch_of(Context& ctx, Partition partition) {
  if (const std::optional<BrokerId> leader = metadata.leaders[partition.value].leader;
      leader && fetchers[leader->value].busy) {
    fetchers[leader->value].close(ctx);
  }
}

void Consumer::move_to(Context& ctx, Owned& partition, Offset offset) {
  std::erase_if(buffer, [&](const ConsumerRecord& record) { return record.partition == partition.partition; });
  partition.stage = Stage::fetching;
  partition.position = offset;
  partition.last_epoch = no_epoch;
  abandon_fetch_of(ctx, partition.partition);
}

void Consumer::on(Context& ctx, const Pause& pause) {
  Owned* const partition = find_owned(pause.partition);
  if (partition != nullptr && std::exchange(partition->is_paused, pause.is_paused) && !pause.is_paused) {
    // The leader may be holding a fetch of other partitions, which this one must not have to wait out.
    abandon_fetch_of(ctx, pause.partition);
    drive(ctx);
  }
}

void Consumer::on(Context& ctx, const Assign& assign) {
  const Partition id = assign.from.partition;
  abandon_fetches(ctx);
  std::erase_if(owned, [&](const Owned& partition) { return partition.partition == id; });
  std::erase_if(buffer, [&](const ConsumerRecord& record) { return record.partition == id; });
  if (assign.from.offset != unknown_offset) {
    owned.insert(std::ranges::lower_bound(owned, id, {}, &Owned::partition), {id, Stage::fetching, assign.from.offset});
  }
  drive(ctx);
}

void Consumer::on(Context& ctx, const Seek& seek) {
  if (Owned* const partition = find_owned(seek.to.partition)) {
    abandon_fetches(ctx);
    move_to(ctx, *partition, seek.to.offset);
    store(ctx, *partition, seek.to.offset);
    drive(ctx);
  }
}

void Consumer::on(Context& ctx, const Rewind& /*rewind*/) {
  abandon_fetches(ctx);
  buffer.clear();
  for (Owned& partition : owned) {
    partition = {partition.partition};
  }
}

void Consumer::find_positions(Context& ctx) {
  if (lookups.busy || std::ranges::all_of(owned, [](const Owned& one) { return one.stage >= Stage::fetching; }) ||
      ctx.is_armed(Retry{})) {
    return;
  }
  const Options& option = options(ctx);
  OffsetFetch request;
  for (const Owned& partition : owned) {
    if (partition.stage == Stage::needs_committed) {
      request.partitions.push_back(partition.partition);
    } else if (partition.stage == Stage::needs_reset) {
      if (const std::optional<BrokerId> leader = metadata.leader_of(ctx, partition.partition)) {
        ListOffsets resets{.read_committed = option.isolation == Isolation::read_committed};
        for (const Owned& other : owned) {
          if (other.stage == Stage::needs_reset && metadata.leaders[other.partition.value].leader == leader) {
            resets.partitions.push_back({other.partition, metadata.epoch_of(other.partition)});
          }
        }
        lookups.ask(ctx, address_of(ctx, *leader), std::move(resets));
        return;
      }
    }
  }
  if (!request.partitions.empty()) {
    lookups.ask(ctx, option.group_coordinator, std::move(request));
  }
}

void Consumer::on(Context& ctx, const OffsetFetchResponse& response) {
  lookups.close(ctx);
  for (const auto& [id, offset, leader_epoch] : response.offsets) {
    // KIP-320: a deposed leader would call the offset out of range.
    if (leader_epoch > metadata.epoch_of(id)) {
      metadata.leaders[id.value] = {std::nullopt, leader_epoch};
    }
    Owned& partition = *find_owned(id);
    partition.stage = Stage::needs_reset;
    if (offset != unknown_offset) {
      move_to(ctx, partition, offset);
      partition.stored = partition.committed = offset;
    }
    if (const PartitionOffset* const stray = find_by(strays, &PartitionOffset::partition, id)) {
      store(ctx, partition, stray->offset);
      erase_at(strays, stray);
    }
  }
  if (response.error != Error::NONE) {
    ctx.after(metadata.backoff.next(ctx), Retry{});
  }
  drive(ctx);
}

void Consumer::on(Context& ctx, const ListOffsetsResponse& response) {
  lookups.close(ctx);
  for (const ListOffsetsResponse::Listed& listed : response.partitions) {
    reset_position(ctx, listed);
  }
  drive(ctx);
}

void Consumer::reset_position(Context& ctx, const ListOffsetsResponse::Listed& listed) {
  Owned& partition = *find_owned(listed.partition);
  if (listed.error != Error::NONE) {
    metadata.forget(listed.partition);
  } else if (options(ctx).offset_reset == OffsetReset::latest) {
    // A subscription does not begin anew after a position out of range, nor with a topic that is created later.
    if (partition.stored == unknown_offset && options(ctx).topic_of(listed.partition) < options(ctx).first_topics()) {
      ctx.report(facts::Subscribed{log_of(listed.partition), position_of(listed.latest)});
    }
    move_to(ctx, partition, listed.latest);
    store(ctx, partition, listed.latest);
  } else {
    move_to(ctx, partition, listed.earliest);
    partition.stored = partition.committed = listed.earliest;
  }
}

void Consumer::fetch(Context& ctx) {
  const Options& option = options(ctx);
  for (auto first = owned.begin(); first != owned.end(); ++first) {
    const std::optional<BrokerId> leader =
        first->wants_records() ? metadata.leader_of(ctx, first->partition) : std::nullopt;
    if (!leader || fetchers[leader->value].busy) {
      continue;
    }
    Fetch request{.read_committed = option.isolation == Isolation::read_committed};
    for (const Owned& partition : std::span(first, owned.end())) {
      if (partition.wants_records() && metadata.leaders[partition.partition.value].leader == leader) {
        request.partitions.push_back(
            {partition.partition, partition.position, metadata.epoch_of(partition.partition), partition.last_epoch});
      }
    }
    fetchers[leader->value].ask(ctx, address_of(ctx, *leader), std::move(request),
                                option.fetch_wait + option.request_timeout);
  }
}

void Consumer::on(Context& ctx, const FetchResponse& response) {
  find_by(fetchers, &Channel::connection, ctx.connection())->answered(ctx);
  for (const FetchedPartition& fetched : response.partitions) {
    absorb(ctx, *find_owned(fetched.partition), fetched);
  }
  if (is_polling && buffer.empty() && options(ctx).auto_commit && !response.partitions.empty() &&
      (options(ctx).library == Library::java || options(ctx).auto_offset_store)) {
    store_consumed(ctx);
  }
  drive(ctx);
}

void Consumer::absorb(Context& ctx, Owned& partition, const FetchedPartition& fetched) {
  const bool resets = options(ctx).offset_reset != OffsetReset::none;
  if (fetched.error == Error::OFFSET_OUT_OF_RANGE || fetched.diverging) {
    ctx.reach(probes::offset_reset);
    if (fetched.diverging && resets) {
      // KIP-320: the log was truncated beneath it, so it goes back to where the two agree.
      move_to(ctx, partition, std::min(partition.position, fetched.diverging->end));
    } else {
      partition.stage = resets ? Stage::needs_reset : Stage::stuck;
    }
  } else if (fetched.error != Error::NONE) {
    metadata.forget(fetched.partition);
  } else {
    metadata.backoff = {};
    fetched.unpack(ctx, partition.position, buffer);
    partition.position = fetched.batches.back().end();
    partition.last_epoch = fetched.batches.back().leader_epoch;
  }
}

void Consumer::on(Context& ctx, const MetadataAged& /*aged*/) {
  if (topics < options(ctx).topics) {
    ctx.keep_alive(options(ctx).metadata_max_age, MetadataAged{});
    metadata.refresh(ctx);
  }
}

void Consumer::on(Context& ctx, const MetadataResponse& response) {
  const Options& option = options(ctx);
  const std::vector<LeaderAndEpoch> before = metadata.leaders;
  metadata.absorb(ctx, response);
  if (std::ranges::any_of(owned, [&](const Owned& one) {
        const std::size_t index = one.partition.value;
        return metadata.leaders[index].leader != before[index].leader;
      })) {
    abandon_fetches(ctx);
  }
  if (metadata.input_topics(option) > topics && option.group_protocol == GroupProtocol::classic &&
      life == Life::subscribed && membership) {
    ctx.reach(probes::topic_matched);
    topics = option.topics;
    ctx.call(membership, Subscribe{topics});
  }
  drive(ctx);
}

}  // namespace weir::kafka
