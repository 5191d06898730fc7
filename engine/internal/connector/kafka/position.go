package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/internal/diag"
)

// mode is a kind of place in a partition.
type mode = string

const (
	earliest  mode = "earliest-offset"
	latest    mode = "latest-offset"
	committed mode = "group-offsets"
	byTime    mode = "timestamp"
	specific  mode = "specific-offsets"
	unbounded mode = "unbounded"

	// never is the offset at which an unbounded scan ends.
	never = math.MaxInt64
)

// position is where a scan starts or ends.
type position struct {
	mode    mode
	millis  int64
	offsets map[int32]int64
}

type partition struct {
	topic  string
	number int32
}

func (p partition) String() string { return p.topic + "/" + strconv.Itoa(int(p.number)) }

type offsets = map[partition]int64

func readPosition(o *connector.Options, prefix string, modes ...mode) position {
	p := position{mode: o.Choice(prefix+"mode", modes...)}
	switch p.mode {
	case byTime:
		o.Required(prefix + "timestamp-millis")
		if p.millis = o.Int(prefix+"timestamp-millis", 0); p.millis < 0 {
			o.Reject(prefix+"timestamp-millis", "at least 0")
		}
	case specific:
		p.offsets = map[int32]int64{}
		for entry := range strings.SplitSeq(strings.Join(strings.Fields(o.Required(prefix+specific)), ""), ";") {
			var number int32
			var offset int64
			if _, err := fmt.Sscanf(entry+"\n", "partition:%d,offset:%d\n", &number, &offset); err != nil || number < 0 || offset < 0 {
				o.Reject(prefix+specific, "like 'partition:0,offset:42;partition:1,offset:300'")
			}
			p.offsets[number] = offset
		}
	}
	return p
}

// partitions lists those of the table's topics, in order. It never has a topic created.
func (t *table) partitions(ctx context.Context, c *client) (list []partition, _ error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range t.topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := ask[*kmsg.MetadataResponse](ctx, c, request)
	if err != nil {
		return nil, err
	}
	for _, topic := range response.Topics {
		if topic.Topic == nil || t.pattern != nil && (topic.IsInternal || !t.pattern.MatchString(*topic.Topic)) {
			continue
		}
		if err := kerr.ErrorForCode(topic.ErrorCode); errors.Is(err, kerr.UnknownTopicOrPartition) {
			return nil, diag.Errorf(t.Span, diag.UnknownName, "Kafka at %s has no topic %q", strings.Join(t.servers, ","), *topic.Topic).
				Hintf("check 'topic'; runnel creates none")
		} else if err != nil {
			return nil, fmt.Errorf("topic %q: %w", *topic.Topic, err)
		}
		for _, p := range topic.Partitions {
			list = append(list, partition{*topic.Topic, p.Partition})
		}
	}
	if list == nil {
		return nil, diag.Errorf(t.Span, diag.UnknownName, "no topic of Kafka at %s matches 'topic-pattern'", strings.Join(t.servers, ","))
	}
	slices.SortFunc(list, func(a, b partition) int {
		return cmp.Or(cmp.Compare(a.topic, b.topic), cmp.Compare(a.number, b.number))
	})
	return list, nil
}

func byTopic(list []partition) map[string][]int32 {
	numbers := map[string][]int32{}
	for _, p := range list {
		numbers[p.topic] = append(numbers[p.topic], p.number)
	}
	return numbers
}

// locate returns the offset of a position in each partition. Where the position
// says nothing of one, the next of the fallbacks counts.
func (c *client) locate(ctx context.Context, list []partition, at position, fallbacks ...mode) (found offsets, err error) {
	const newest, oldest = -1, -2 // the times that stand for these
	found = offsets{}
	switch at.mode {
	case earliest:
		found, err = c.offsetsAt(ctx, list, oldest)
	case latest:
		found, err = c.offsetsAt(ctx, list, newest)
	case byTime:
		found, err = c.offsetsAt(ctx, list, at.millis)
		fallbacks = []mode{latest}
	case committed:
		found, err = c.groupOffsets(ctx, list)
	case specific:
		for number, offset := range at.offsets {
			p := partition{list[0].topic, number}
			if found[p] = offset; !slices.Contains(list, p) {
				return nil, diag.Errorf(c.site, diag.Invalid, "the topic %q has no partition %d", p.topic, number)
			}
		}
	case unbounded:
		for _, p := range list {
			found[p] = never
		}
	}
	missing := slices.DeleteFunc(slices.Clone(list), func(p partition) bool { _, ok := found[p]; return ok })
	if err != nil || len(missing) == 0 {
		return found, err
	}
	if len(fallbacks) == 0 {
		return nil, diag.Errorf(c.site, diag.Invalid, "no offset is known for partition %s", missing[0]).
			Hintf("set 'properties.auto.offset.reset' to 'earliest' or 'latest', or choose another mode")
	}
	rest, err := c.locate(ctx, missing, position{mode: fallbacks[0]}, fallbacks[1:]...)
	maps.Copy(found, rest)
	return found, err
}

func (c *client) offsetsAt(ctx context.Context, list []partition, millis int64) (offsets, error) {
	request := kmsg.NewPtrListOffsetsRequest()
	if c.onlyCommitted {
		request.IsolationLevel = 1
	}
	for topic, numbers := range byTopic(list) {
		asked := kmsg.ListOffsetsRequestTopic{Topic: topic}
		for _, number := range numbers {
			p := kmsg.NewListOffsetsRequestTopicPartition()
			p.Partition, p.Timestamp = number, millis
			asked.Partitions = append(asked.Partitions, p)
		}
		request.Topics = append(request.Topics, asked)
	}
	response, err := ask[*kmsg.ListOffsetsResponse](ctx, c, request)
	if err != nil {
		return nil, err
	}
	found := offsets{}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, fmt.Errorf("partition %s: %w", partition{topic.Topic, p.Partition}, err)
			} else if p.Offset >= 0 {
				found[partition{topic.Topic, p.Partition}] = p.Offset
			}
		}
	}
	return found, nil
}

// groupOffsets reads them without joining the group.
func (c *client) groupOffsets(ctx context.Context, list []partition) (offsets, error) {
	found := offsets{}
	if c.group == "" {
		return found, nil
	}
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = c.group
	for topic, numbers := range byTopic(list) {
		request.Topics = append(request.Topics, kmsg.OffsetFetchRequestTopic{Topic: topic, Partitions: numbers})
	}
	response, err := ask[*kmsg.OffsetFetchResponse](ctx, c, request)
	if err != nil {
		return nil, err
	}
	code := response.ErrorCode
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if code = cmp.Or(code, p.ErrorCode); p.Offset >= 0 {
				found[partition{topic.Topic, p.Partition}] = p.Offset
			}
		}
	}
	return found, kerr.ErrorForCode(code)
}
