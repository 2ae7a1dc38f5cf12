/** Internal. The protocol data units of Modbus, and their framing for TCP, RTU and ASCII. */
@NullMarked
package dev.detent.pdu;

import org.jspecify.annotations.NullMarked;
