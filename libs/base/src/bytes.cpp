#include "worldhold/base/bytes.hpp"

namespace worldhold {

void ByteWriter::raw(Bytes bytes) { out_.insert(out_.end(), bytes.begin(), bytes.end()); }

}  // namespace worldhold
