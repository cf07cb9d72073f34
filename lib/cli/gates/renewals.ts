import { editPinFile, requireOrganization } from "../../files/edit_pin_file.ts";
import { UserFile } from "../../files/user_file.ts";
import type { PinFile } from "../../pins/pin_file.ts";
import { renewedPin } from "../../pins/renewal.ts";
import { DecisionscopeError } from "../../support/errors.ts";
import type { Io } from "../context/io.ts";
import type { CheckedPin } from "./check_pins.ts";

/** Gives pins today's answer. A file that cannot be saved does not hold up the others. */
export class Renewals {
  readonly saved = new Set<CheckedPin>();
  readonly errors: DecisionscopeError[] = [];

  /** `piped` is the text from stdin, which takes the place of files. */
  constructor(readonly orgId: string, readonly target: { piped?: PinFile; io: Io }) {}

  async save(pins: CheckedPin[]): Promise<void> {
    const { piped, io } = this.target;
    for (const [name, group] of Map.groupBy(pins, ({ file }) => file)) {
      const renewals = group.flatMap((checked) => {
        const to = renewedPin(checked, this.orgId);
        return to ? { from: checked.pin, to } : [];
      });
      const renew = (file: PinFile) => {
        requireOrganization(file, this.orgId);
        file.renew(renewals);
      };
      try {
        await (piped ? renew(piped) : editPinFile(new UserFile(name!, "write", io), renew));
        for (const pin of group) this.saved.add(pin);
      } catch (error) {
        if (!(error instanceof DecisionscopeError) || io.interrupted?.aborted) throw error;
        this.errors.push(error);
      }
    }
  }
}
