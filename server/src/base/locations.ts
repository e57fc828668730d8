/** Where things came from in the user's source. */

/** An index into a shader's `Locations`. Every instruction and value has one, through every pass. */
export type Origin = number;
