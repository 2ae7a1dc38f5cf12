package dev.detent.engine;

import dev.detent.driver.Driver;
import dev.detent.fieldbus.ModbusDriver;
import dev.detent.link.Address;
import dev.detent.link.UnknownSchemeException;
import dev.detent.protocol.DetentLine;
import dev.detent.protocol.DeviceVerifier;
import dev.detent.protocol.DriverLines;
import dev.detent.protocol.Drivers;
import dev.detent.protocol.Line;
import dev.detent.protocol.LineContext;
import dev.detent.protocol.LineListener;
import java.util.List;

/** Chooses the protocol for an address. Nothing else in the engine knows that there is more than one. */
public final class Lines {
    private final LineContext context;
    private final Drivers drivers;
    private final DriverLines driven;

    Lines(LineContext context) {
        this.context = context;
        drivers = context.drivers();
        driven = new DriverLines(context);
    }

    /** The application's own drivers, those on the class path and the standard ones. */
    public static Drivers drivers(List<Driver> own, boolean logged) {
        return new Drivers(own, List.of(new ModbusDriver()), logged);
    }

    /** The part of an address that says which device it is. */
    String identity(Address address) {
        return drivers.identity(address);
    }

    void check(Address address) {
        Driver driver = drivers.of(address);
        if (driver != null) {
            driver.check(address, driven);
            return;
        }
        try {
            context.transport().check(address);
        } catch (UnknownSchemeException e) {
            throw e.knowingAlso(drivers.schemes());
        }
    }

    Line open(Address address, LineListener listener, DeviceVerifier verifier) {
        Driver driver = drivers.of(address);
        return driver != null
                ? driven.open(driver, address, listener, verifier)
                : new DetentLine(context, address, listener, verifier);
    }

    /** Passes on what drivers have reported, and returns how many things that was. */
    int poll() {
        return driven.poll();
    }
}
